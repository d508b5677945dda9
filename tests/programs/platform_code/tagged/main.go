package main

import (
	"fmt"
	"os"
)

func main() {
	if total := sum([]int{1, 2, 3, 4, 5}); total != 15 {
		fmt.Println("the sum is", total)
		os.Exit(1)
	}
}
