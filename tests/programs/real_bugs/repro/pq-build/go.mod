module reproducer

go 1.21

require github.com/lib/pq v1.11.0
