package main

import "sync"

var accounts [2]sync.Mutex
var both, done sync.WaitGroup

func transfer(from, to int) {
	defer done.Done()
	accounts[from].Lock()
	both.Done()
	both.Wait()
	accounts[to].Lock()
}

func main() {
	both.Add(2)
	done.Add(2)
	go transfer(0, 1)
	go transfer(1, 0)
	done.Wait()
}
