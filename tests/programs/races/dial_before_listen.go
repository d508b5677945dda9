// A test starts its server in a goroutine, and sends a request at once.
package main

import (
	"log"
	"net"
	"net/http"
	"os"
)

const address = "127.0.0.1:9999"

func main() {
	listening := make(chan struct{})
	go func() {
		listener, err := net.Listen("tcp", address) // late
		if err != nil {
			log.Fatal(err)
		}
		close(listening)
		http.Serve(listener, http.NotFoundHandler())
	}()
	if len(os.Args) > 1 {
		<-listening
	}
	if _, err := http.Get("http://" + address); err != nil { // does not wait
		log.Fatal(err)
	}
}
