// Checks a sentence against its well-known XXH64 sum.
package main

import (
	"log"

	"github.com/OneOfOne/xxhash"
)

func main() {
	sum := xxhash.Checksum64([]byte("The quick brown fox jumps over the lazy dog"))
	if sum != 0x0b242d361fda71bc {
		log.Fatalf("the sum is %016x", sum)
	}
}
