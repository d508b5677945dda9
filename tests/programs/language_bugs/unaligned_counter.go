package main

import "sync/atomic"

type stats struct {
	open  bool
	calls int64 // fails here
}

func (s *stats) count() {
	atomic.AddInt64(&s.calls, 1)
}

var all = new(stats)

func main() {
	all.count()
}
