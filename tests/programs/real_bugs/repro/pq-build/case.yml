title: lib/pq 1.11.0 does not compile
program: main.go
