// Quotes a table's name. No server is needed.
package main

import (
	"log"

	"github.com/lib/pq"
)

func main() {
	if quoted := pq.QuoteIdentifier("my table"); quoted != `"my table"` {
		log.Fatal("got ", quoted)
	}
}
