program: main.go
