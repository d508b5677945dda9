// Keeps the tracer out of `./...` in a Go project that holds a copy of xrepro. Nothing is built from this file.
module xrepro
