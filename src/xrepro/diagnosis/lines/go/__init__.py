"""The ways of finding a line in Go."""
