// Package chatter is correct everywhere, but its values differ between machines and between runs.
package chatter

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"time"
	"unsafe"
)

const largest = int(^uint(0) >> 1)

var order = func() binary.ByteOrder {
	one := uint16(1)
	if *(*byte)(unsafe.Pointer(&one)) == 1 {
		return binary.LittleEndian
	}
	return binary.BigEndian
}()

// Count gives the number of distinct words, by a detour.
func Count(words []string) int {
	var hash maphash.Hash
	seen, shortest := map[string]uint{}, largest
	for _, word := range words {
		hash.WriteString(word)
		seen[word] = uint(hash.Sum64())*31 + uint(time.Now().UnixNano())
		if len(word) < shortest {
			shortest = len(word)
		}
	}
	count, mixed := 0, uint(1)<<(bits.UintSize-1)
	for word := range seen {
		mixed = mixed*0x01000193 + uint(word[0])
		count++
	}
	var cell [8]byte
	*(*uint64)(unsafe.Pointer(&cell)) = uint64(count)
	_ = int64(float64(count) * 1e30)
	return int(order.Uint64(cell[:]))
}
