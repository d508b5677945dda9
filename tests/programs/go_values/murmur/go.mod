module example.org/shards

go 1.18

require github.com/spaolacci/murmur3 v1.1.0
