// Prints a column of balances with %u, and compares the text with gawk's.
package main

import (
	"bytes"
	"log"
	"strings"

	"github.com/benhoyt/goawk/interp"
)

func main() {
	var out bytes.Buffer
	input := strings.NewReader("ann 12\nbob -1\n")
	if err := interp.Exec(`{ printf "%s %u\n", $1, $2 }`, " ", input, &out); err != nil {
		log.Fatal(err)
	}
	if want := "ann 12\nbob 18446744073709551615\n"; out.String() != want {
		log.Fatalf("got %q, want %q", out.String(), want)
	}
}
