package main

import (
	"log"

	"github.com/spaolacci/murmur3"
)

func main() {
	if sum := murmur3.Sum32([]byte("hello, world")); sum != 0x149bbb7f {
		log.Fatalf("the hash is %#x", sum)
	}
}
