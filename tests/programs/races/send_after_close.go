// A client closes its channel once it has the answer, while later messages are still coming in.
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
)

func main() {
	socket, server, _ := os.Pipe()
	ctx, cancel := context.WithCancel(context.Background())
	messages, stopped := make(chan string), make(chan struct{})
	go func() {
		defer close(stopped)
		for lines := bufio.NewScanner(socket); lines.Scan(); {
			select {
			case messages <- lines.Text(): // late
			case <-ctx.Done():
				return
			}
		}
	}()
	answer := make(chan string, 1)
	go func() {
		for message := range messages {
			if message == "limit" {
				answer <- message
			}
		}
	}()
	for _, message := range []string{"start", "metadata", "limit", "data"} {
		fmt.Fprintln(server, message)
	}
	fmt.Println(<-answer)
	cancel()
	server.Close()
	if len(os.Args) > 1 {
		<-stopped
	}
	close(messages) // does not wait
	<-stopped
}
