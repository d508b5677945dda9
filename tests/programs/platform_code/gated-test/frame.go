package frame

import "unsafe"

func Length(header *[4]byte) uint32 {
	return *(*uint32)(unsafe.Pointer(header))
}

func Size() int { return 4 }
