title: pond 1.8.2 panics at the first task
program: main.go
