package main

// Fault: it leaves out the last of an odd count.
func sum(items []int) (total int) {
	for n := 0; n+1 < len(items); n += 2 {
		total += items[n] + items[n+1]
	}
	return total
}
