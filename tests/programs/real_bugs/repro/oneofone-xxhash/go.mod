module reproducer

go 1.19

require github.com/OneOfOne/xxhash v1.2.3

require github.com/cespare/xxhash v1.1.0 // indirect
