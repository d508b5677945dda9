// A quota must be read as it is written, or else be refused.
package main

import (
	"log"

	"github.com/pelletier/go-toml/v2"
)

func main() {
	var config struct {
		Name  string
		Quota uint
	}
	err := toml.Unmarshal([]byte("name = 'backups'\nquota = 5_000_000_000\n"), &config)
	if err == nil && uint64(config.Quota) != 5_000_000_000 {
		log.Fatal("no error, and the quota is ", config.Quota)
	}
}
