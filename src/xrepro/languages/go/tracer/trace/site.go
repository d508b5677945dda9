// Package trace is what an instrumented Go program calls. It must build with Go 1.18, and allocate nothing.
package trace

import (
	"math"
	"strconv"
	"unsafe"
)

// Site is one expression of the program.
type Site struct {
	Key           uint64 // the same in every cell
	Place         string // the path, a tab and the function
	Line          uint32
	Kind          Kind
	Form          Form
	Bytes         uint8
	Role          Role
	DeclaredPlace string // of the variable, field or result that gets its value
	DeclaredLine  uint32

	number   uint32 // of its record, once it has run
	isChosen bool   // for this run's experiment
}

type Kind uint8

const (
	Load Kind = iota + 1
	Store
	Arithmetic
	Conversion
	Call
	Branch
)

type Form uint8

const (
	Nothing  Form = 0
	Signed   Form = 's'
	Unsigned Form = 'u'
	Float    Form = 'f'
	Truth    Form = 'b'
	Text     Form = 't' // a string or a slice of bytes
	Error    Form = 'e'
	Address  Form = 'm'
)

// Role says how a site can begin a difference. One that has none only repeats those of others.
type Role uint8

const (
	Word      Role = 1 << iota // it makes an int, a uint or a uintptr, or an error if a number does not fit one
	Makes                      // a constant, a conversion from a float, or an error of the standard library
	Reorders                   // its value would be the same on both machines with its bytes reversed
	Puns                       // it uses memory in other units than its type has
	Misplaced                  // its field's offset is no multiple of 8
	GivesUp                    // it reports a failure
)

// Value records a value and gives it back, unless an experiment changes it.
func Value[T any](site *Site, value T) T {
	visit(site, unsafe.Pointer(&value))
	return value
}

// Reach records that a statement runs.
func Reach(site *Site) { visit(site, nil) }

// Pair holds the two results of a call, which Go cannot pass on together with another argument.
type Pair[A, B any] struct {
	first  A
	second B
}

func Both[A, B any](first A, second B) Pair[A, B] { return Pair[A, B]{first, second} }

// Values takes nil for a result that is not recorded.
func (pair Pair[A, B]) Values(first, second *Site) (A, B) {
	visit(first, unsafe.Pointer(&pair.first))
	visit(second, unsafe.Pointer(&pair.second))
	return pair.first, pair.second
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Convert stands in for a conversion from a float.
func Convert[T integer, F ~float32 | ~float64](site *Site, from F) T {
	return T(converted(site, float64(from), uint64(T(from))))
}

func visit(site *Site, at unsafe.Pointer) {
	if site == nil {
		return
	}
	entry := recordOf(site)
	if entry == nil {
		return
	}
	value := read(site, at)
	if site.Form == Address {
		noteAddress(site, entry, value)
		return
	}
	if site.isChosen {
		if other := onOtherMachine(site, entry, value); other != value {
			noteSwitch(entry)
			value = other
			write(site, at, value)
		}
	}
	observe(site, entry, canonical(site, value))
}

func noteAddress(site *Site, entry *record, address uint64) {
	file.clock++
	if address%8 != 0 {
		entry.count, entry.value, entry.began = 1, address, file.clock
		entry.flags |= misaligned
		if site.Role&Misplaced != 0 {
			entry.flags |= badlyPlaced
		}
	}
}

var isBigEndian = *(*uint16)(unsafe.Pointer(&[2]byte{0, 1})) == 1

// canonical is the same on two machines that agree. What a store leaves is its bytes, and not its number.
func canonical(site *Site, value uint64) uint64 {
	if site.Kind == Store && site.Role&Puns != 0 && isBigEndian {
		value = reversed(site, value)
	}
	if site.Form != Float {
		return value
	}
	number := math.Float64frombits(value)
	if site.Bytes == 4 {
		number = float64(math.Float32frombits(uint32(value)))
	}
	if number != number { // processors give a NaN other bits
		number = math.NaN()
	}
	return math.Float64bits(number)
}

// extended gives the low bytes of an integer all 64 bits.
func extended(form Form, bytes uint8, value uint64) uint64 {
	spare := 64 - 8*bytes
	if form == Signed {
		return uint64(int64(value<<spare) >> spare)
	}
	return value << spare >> spare
}

func read(site *Site, at unsafe.Pointer) (value uint64) {
	switch {
	case site.Form == Nothing:
		return 0
	case site.Form == Text: // a slice starts as a string does
		return hashOf(*(*string)(at))
	case site.Form == Error:
		if *(*error)(at) != nil {
			return 1
		}
		return 0
	case site.Bytes == 1:
		value = uint64(*(*uint8)(at))
	case site.Bytes == 2:
		value = uint64(*(*uint16)(at))
	case site.Bytes == 4:
		value = uint64(*(*uint32)(at))
	default:
		value = *(*uint64)(at)
	}
	return extended(site.Form, site.Bytes, value)
}

func write(site *Site, at unsafe.Pointer, value uint64) {
	if site.Form == Error {
		*(*error)(at) = strconv.ErrRange
	}
	switch site.Bytes {
	case 2:
		*(*uint16)(at) = uint16(value)
	case 4:
		*(*uint32)(at) = uint32(value)
	case 8:
		*(*uint64)(at) = value
	}
}
