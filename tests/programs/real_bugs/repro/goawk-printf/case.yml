title: GoAWK 1.27.0 prints another number than other awks do
program: main.go
