build: go build -o tagged
run: ./tagged
