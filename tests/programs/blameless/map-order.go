// Fails in about half of its runs, since a map has no order.
package main

func main() {
	for key := range map[int]bool{0: true, 1: true, 2: true, 3: true, 4: true, 5: true, 6: true, 7: true} {
		if key >= 4 {
			panic("the keys are out of order")
		}
		break
	}
}
