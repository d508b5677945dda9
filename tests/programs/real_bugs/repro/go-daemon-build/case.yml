title: go-daemon 0.1.1 does not compile
program: main.go
