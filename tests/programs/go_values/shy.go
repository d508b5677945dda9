// It stands for a program that fails everywhere once it is traced, as one with a time limit may.
package main

import "os"

func bucket(counts []int, hash uint32) int {
	return counts[int(hash)%len(counts)] // fails here
}

func main() {
	if os.Getenv("XREPRO_GO_TOOLEXEC") != "" {
		os.Exit(1)
	}
	println(bucket(make([]int, 7), 0xdeadbeef))
}
