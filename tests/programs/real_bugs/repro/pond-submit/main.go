// Runs ten tasks in a pool of two workers.
package main

import (
	"log"

	"github.com/alitto/pond"
)

func main() {
	squares := make([]int, 10)
	pool := pond.New(2, 10)
	for i := range squares {
		i := i
		pool.Submit(func() { squares[i] = i * i })
	}
	pool.StopAndWait()
	if squares[9] != 81 {
		log.Fatal("the tasks did not run: ", squares)
	}
}
