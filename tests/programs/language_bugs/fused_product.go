package main

// Inlined, it would be worked out by the compiler.
//
//go:noinline
func cross(a, b, c, d float64) float64 {
	return a*b - c*d // fails here
}

func main() {
	x, y := 0.1, 0.7
	if cross(x, y, x, y) != 0 {
		panic("parallel vectors have an area")
	}
}
