title: orb 0.11.1 puts a tile's edge beside the equator
program: main.go
