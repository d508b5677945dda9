// Package codec has one fault of each kind.
package codec

import (
	"strconv"
	"sync/atomic"
	"unsafe"
)

func Total(sizes []uint32) int64 {
	var total int // the declaration: Total
	for _, size := range sizes {
		total += int(size) // the fault: Total
	}
	return int64(total)
}

func Parse(text string) (int64, error) {
	number, err := strconv.Atoi(text) // the fault: Parse
	if err != nil {
		return 0, err
	}
	return int64(number), nil
}

func Checksum(data []byte) (sum uint32) {
	for ; len(data) >= 4; data = data[4:] {
		word := *(*uint32)(unsafe.Pointer(&data[0])) // the fault: Checksum
		sum = sum*31 + word
	}
	return sum
}

func Encode(numbers []uint16) []byte {
	out := make([]byte, 2*len(numbers))
	view := (*[1 << 20]uint16)(unsafe.Pointer(&out[0])) // the fault: Encode
	for at, number := range numbers {
		view[at] = number
	}
	return out
}

func words(data []byte) []uint16 {
	return (*[1 << 20]uint16)(unsafe.Pointer(&data[0]))[:len(data)/2] // the fault: Decode
}

func Decode(data []byte) uint16 { return words(data)[1] }

func Percent(done, all float64) int64 {
	return int64(done / all * 100) // the fault: Percent
}

type counter struct{ value int64 }

func (c *counter) add() int64 { return atomic.AddInt64(&c.value, 1) }

type Pool struct {
	open bool
	jobs counter // the fault: Submit
}

func (p *Pool) Submit() int64 { return p.jobs.add() }
