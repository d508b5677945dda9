package frame

import (
	"runtime"
	"testing"
)

func TestSize(t *testing.T) {
	if Size() != 4 {
		t.Fatal("size")
	}
}

func TestLength(t *testing.T) {
	switch runtime.GOARCH {
	case "amd64", "arm64":
	case "s390x":
	default:
		t.Skip("only on servers")
	}
	if got := Length(&[4]byte{5}); got != 5 {
		t.Fatalf("got %d", got)
	}
}
