//go:build !arm64

package main

func sum(items []int) (total int) {
	for _, item := range items {
		total += item
	}
	return total
}
