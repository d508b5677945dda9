package trace

import (
	"sync/atomic"
	"syscall"
	"unsafe"
)

// The layout is that of platforms/traits/value_trace/trace.h. Being mapped, the file outlasts a crash or a kill.
const (
	records     = 1 << 18
	firstValues = 16
	nameBytes   = 4 << 20
	filterBytes = 16 << 20
)

const (
	known     = 1 << 0
	noisy     = 1 << 1
	wide      = 1 << 3
	outOfStep = 1 << 4
	punned    = 1 << 5
	inStep    = 1 << 6
	narrowed  = 1 << 8
	printed   = 1 << 9
	escaped   = 1 << 10
	leaving   = 1 << 14
	// Only Go has these. diagnosis/lines/go/recording.py reads them.
	switched    = 1 << 24 // an experiment changed one of its values
	outOfRange  = 1 << 25 // it converted a float that its integer cannot hold
	misaligned  = 1 << 26 // its value is an address that is no multiple of 8
	badlyPlaced = 1 << 27 // and so is its field's offset
)

type record struct {
	key, count                               uint64
	first                                    [firstValues]uint64
	value, occurrence, began, last, lastTurn uint64
	line, kindAndForm, bits, name, flags     uint32
	own, parent, writer                      uint32
}

type traceFile struct {
	clock, latest                       uint64
	records, origins, nameBytes, isFull uint32
	filter                              [filterBytes]byte
	names                               [nameBytes]byte
	byKey                               [2 * records]uint32
	byLabel                             [records]uint32
	record                              [records]record
}

var (
	file      *traceFile         // nil in a build, which has no folder for logs
	reference *[filterBytes]byte // the filter of the runs that this one is compared with
)

func init() {
	if folder := setting("XREPRO_LOGS"); folder != "" {
		if own := setting("XREPRO_VALUES"); own != "" {
			folder = own
		}
		file = (*traceFile)(mapFile(folder+"/.values", int(unsafe.Sizeof(*file)), true))
	}
	if folder := setting("XREPRO_REFERENCE"); folder != "" {
		reference = (*[filterBytes]byte)(mapFile(folder+"/filter", filterBytes, false))
	}
}

func setting(name string) string {
	value, _ := syscall.Getenv(name)
	return value
}

func mapFile(path string, size int, writes bool) unsafe.Pointer {
	mode, access, sharing := syscall.O_RDONLY, syscall.PROT_READ, syscall.MAP_PRIVATE
	if writes {
		mode, access, sharing = syscall.O_RDWR|syscall.O_CREAT, access|syscall.PROT_WRITE, syscall.MAP_SHARED
	}
	opened, err := syscall.Open(path, mode, 0o644)
	if err != nil {
		return nil
	}
	defer syscall.Close(opened)
	if writes && syscall.Ftruncate(opened, int64(size)) != nil {
		return nil
	}
	memory, err := syscall.Mmap(opened, 0, size, access, sharing)
	if err != nil {
		return nil
	}
	return unsafe.Pointer(&memory[0])
}

func mix(one, other uint64) uint64 {
	sum := (one^one>>29)*0x9e3779b97f4a7c15 + other
	sum = (sum ^ sum>>32) * 0xd6e8feb86659fd93
	return sum ^ sum>>32
}

// A fact is four bits in one pair of bytes of a Bloom filter.
func bitsOf(fact uint64) (offset uint64, low, high byte) {
	return fact % filterBytes &^ 1, 1<<(fact>>40&7) | 1<<(fact>>43&7), 1<<(fact>>50&7) | 1<<(fact>>53&7)
}

func isInReference(fact uint64) bool {
	offset, low, high := bitsOf(fact)
	return reference != nil && reference[offset]&low == low && reference[offset+1]&high == high
}

func remember(fact uint64) {
	offset, low, high := bitsOf(fact)
	file.filter[offset] |= low
	file.filter[offset+1] |= high
}

func flagFact(key uint64, flag uint32) uint64 { return mix(key+1, uint64(flag)) }

// find gives the number of the key's record, or 0 if the file is full.
func find(key uint64) (number uint32, isNew bool) {
	for slot := key % (2 * records); ; slot = (slot + 1) % (2 * records) {
		if atomic.LoadUint32(&file.byKey[slot]) == 0 {
			if file.records >= records-1024 {
				file.isFull = 1
				return 0, false
			}
			made := atomic.AddUint32(&file.records, 1)
			file.record[made].key = key
			if atomic.CompareAndSwapUint32(&file.byKey[slot], 0, made) {
				return made, true
			}
		}
		if number = atomic.LoadUint32(&file.byKey[slot]); file.record[number].key == key {
			return number, false
		}
	}
}

func nameOf(place string) uint32 {
	number, isNew := find(hashOf(place))
	holder, size := &file.record[number], uint32(len(place)+1)
	if (isNew || holder.name == 0) && file.nameBytes+size < nameBytes-1<<16 {
		start := 1 + atomic.AddUint32(&file.nameBytes, size) - size
		copy(file.names[start:], place)
		holder.name = start
	}
	return holder.name
}

func hashOf(text string) uint64 {
	const longest = 4096
	hash := uint64(len(text))
	for at := 0; at < len(text) && at < longest; at++ {
		hash = hash*0x100000001b3 ^ uint64(text[at])
	}
	return mix(hash, 0)
}

// recordOf is nil where nothing can be recorded.
func recordOf(site *Site) *record {
	if site.number != 0 {
		return &file.record[site.number]
	}
	if file == nil || file.isFull != 0 {
		return nil
	}
	number, isNew := find(site.Key)
	made := &file.record[number]
	if isNew {
		made.line, made.name = site.Line, nameOf(site.Place)
		made.kindAndForm, made.bits = uint32(site.Kind)|uint32(site.Form)<<8, 64
		for _, flag := range [...]uint32{known, noisy, wide} {
			if isInReference(flagFact(site.Key, flag)) {
				made.flags |= flag
				remember(flagFact(site.Key, flag))
			}
		}
		remember(flagFact(site.Key, known))
		if site.DeclaredLine != 0 {
			made.writer, _ = find(site.Key + 1)
			declaration := &file.record[made.writer]
			declaration.line, declaration.name, declaration.count = site.DeclaredLine, nameOf(site.DeclaredPlace), 1
		}
	}
	site.isChosen, site.number = isChosen(site.Key), number
	return made
}
