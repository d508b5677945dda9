// The north-western tile of zoom level 1 ends at the equator.
package main

import (
	"log"

	"github.com/paulmach/orb/maptile"
)

func main() {
	bound := maptile.New(0, 0, 1).Bound()
	if bound.Bottom() != 0 {
		log.Fatal("the tile ends at latitude ", bound.Bottom())
	}
}
