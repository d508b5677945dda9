// Asks whether this process is the daemon, as a service does when it starts.
package main

import (
	"log"

	daemon "github.com/sevlyar/go-daemon"
)

func main() {
	if daemon.WasReborn() {
		log.Fatal("nothing has started a daemon")
	}
}
