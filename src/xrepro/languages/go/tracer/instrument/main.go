// Instrument is given to `go build -toolexec`. It makes each package outside the standard library record its values.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// go.sh gives this flag to the packages that are to be traced, which also keeps them apart in Go's cache.
const marker = "-xrepro-traced"

var beforeGenerics = regexp.MustCompile(`^-lang=go1(\.(\d|1[0-7]))?$`)

func main() {
	var command []string
	for _, word := range os.Args[1:] {
		if word != marker {
			command = append(command, word)
		}
	}
	switch isMarked := len(command) < len(os.Args)-1; {
	case filepath.Base(command[0]) == "link" && option(command, "-importcfg") != "":
		check(addTracePackage(option(command, "-importcfg")))
	case isMarked && !contains(command, "-std"):
		err := compileTraced(command)
		if err == nil {
			return
		}
		// One package that cannot be traced must not cost the values of the others.
		fmt.Fprintf(os.Stderr, "xrepro: %s is not traced: %v\n", option(command, "-p"), err)
	}
	tool, err := exec.LookPath(command[0])
	check(err)
	check(syscall.Exec(tool, command, os.Environ()))
}

func compileTraced(command []string) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%v", reason)
		}
	}()
	first := len(command)
	for strings.HasSuffix(command[first-1], ".go") {
		first--
	}
	imports := option(command, "-importcfg")
	files, err := rewrite(option(command, "-p"), command[first:], imports, filepath.Dir(imports))
	if err != nil {
		return err
	}
	if err := addTracePackage(imports); err != nil {
		return err
	}
	var options []string
	for _, word := range command[1:first] {
		options = append(options, beforeGenerics.ReplaceAllString(word, "-lang=go1.18"))
	}
	if said, err := exec.Command(command[0], append(options, files...)...).CombinedOutput(); err != nil {
		return errors.New(string(said))
	}
	return nil
}

// addTracePackage puts it first in a list of imports, so that the build's own entries win.
func addTracePackage(list string) error {
	ours, err := os.ReadFile(os.Getenv("XREPRO_GO_TRACE_IMPORTS"))
	if err != nil {
		return err
	}
	theirs, err := os.ReadFile(list)
	if err != nil {
		return err
	}
	return os.WriteFile(list, append(ours, theirs...), 0o644)
}

func option(command []string, name string) string {
	for at, word := range command[:len(command)-1] {
		if word == name {
			return command[at+1]
		}
	}
	return ""
}

func contains(words []string, wanted string) bool {
	for _, word := range words {
		if word == wanted {
			return true
		}
	}
	return false
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "xrepro:", err)
		os.Exit(1)
	}
}
