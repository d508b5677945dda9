title: go-toml 2.0.0 reads another number than the document has
program: main.go
