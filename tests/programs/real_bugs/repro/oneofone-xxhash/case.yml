title: OneOfOne/xxhash 1.2.3 gives a wrong checksum
program: main.go
