// A server prints that it is serving before it listens, and the test connects on reading that.
package main

import (
	"bufio"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
)

const address = "127.0.0.1:9999"

func serve(fixed bool) {
	if !fixed {
		fmt.Println("serving on", address)
	}
	listener, err := net.Listen("tcp", address) // late
	if err != nil {
		log.Fatal(err)
	}
	if fixed {
		fmt.Println("serving on", address)
	}
	http.Serve(listener, http.NotFoundHandler())
}

func main() {
	if os.Getenv("SERVER") != "" {
		serve(len(os.Args) > 1)
	}
	server := exec.Command(os.Args[0], os.Args[1:]...)
	server.Env = append(os.Environ(), "SERVER=1")
	output, _ := server.StdoutPipe()
	server.Start()
	bufio.NewReader(output).ReadString('\n')
	_, err := http.Get("http://" + address) // does not wait
	server.Process.Kill()
	server.Wait()
	if err != nil {
		log.Fatal(err)
	}
}
