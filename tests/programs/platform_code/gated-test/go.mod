module example.com/frame

go 1.21
