package trace

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// An experiment makes the chosen sites give what they gave on the other machine, whose run is the reference.
var (
	experiment = setting("XREPRO_SWITCH")   // the factor's name, or `mute` for sites whose differences are to be ignored
	chosen     = setting("XREPRO_SWITCHED") // `all`, or keys in hexadecimal with a comma after each
)

func isChosen(key uint64) bool {
	var digits [17]byte
	return chosen == "all" || strings.Contains(chosen, string(append(strconv.AppendUint(digits[:0], key, 16), ',')))
}

func noteSwitch(entry *record) {
	if entry.flags&switched == 0 {
		entry.flags |= switched
		entry.last = file.clock
	}
}

func reversed(site *Site, value uint64) uint64 {
	return extended(site.Form, site.Bytes, bits.ReverseBytes64(value)>>(64-8*site.Bytes))
}

// onOtherMachine changes a value only into one that the other machine had there, as far as the reference can tell.
func onOtherMachine(site *Site, entry *record, value uint64) uint64 {
	had := func(value uint64) bool { return isInReference(mix(entry.key, canonical(site, value))) }
	switch {
	case experiment == "word-size" && site.Role&Word != 0 && site.Form == Error:
		if entry.flags&noisy == 0 && isInReference(inOrder(entry, entry.count, 1)) {
			return 1
		}
	case experiment == "word-size" && site.Role&Word != 0:
		return in32Bits(site, entry, value)
	case experiment == "byte-order" && site.Role&Reorders != 0:
		isOwnCast := site.Role&Puns != 0 && entry.flags&known == 0 && isBigEndian // as where the other has assembly
		if other := reversed(site, value); entry.flags&switched != 0 || isOwnCast || had(other) && !had(value) {
			return other
		}
	}
	return value
}

// converted keeps the result of each conversion that Go leaves to the processor in the filter, bit by bit.
func converted(site *Site, from float64, result uint64) uint64 {
	entry := recordOf(site)
	if entry == nil {
		return result
	}
	low, high := 0.0, math.Ldexp(1, 8*int(site.Bytes))
	if site.Form == Signed {
		low, high = -high/2, high/2
	}
	if fits := math.Trunc(from) >= low && from < high; !fits {
		if from != from {
			from = math.NaN()
		}
		entry.flags |= outOfRange
		question, answer := mix(entry.key+3, math.Float64bits(from)), uint64(0)
		for bit := uint64(0); bit < 64; bit++ {
			if isInReference(mix(question, bit)) {
				answer |= 1 << bit
			}
			if result>>bit&1 != 0 {
				remember(mix(question, bit))
			}
		}
		remember(question)
		if experiment == "float-conversion" && site.isChosen && isInReference(question) && answer != result {
			noteSwitch(entry)
			result = answer
		}
	} else if site.isChosen && onOtherMachine(site, entry, result) != result {
		noteSwitch(entry)
		result = onOtherMachine(site, entry, result)
	}
	observe(site, entry, result)
	return result
}

// in32Bits is what the other machine made of a value that its int cannot hold. Calls and floats may saturate.
func in32Bits(site *Site, entry *record, whole uint64) uint64 {
	cut := extended(site.Form, 4, whole)
	if cut == whole || entry.flags&noisy != 0 || entry.count >= compared || isInReference(mix(entry.key, cut)) {
		return cut
	}
	for _, limit := range [...]uint64{math.MaxInt32, 1 << 31, math.MaxUint32} {
		limit = extended(site.Form, 4, limit)
		if (site.Kind == Call || site.Role&Makes != 0) && isInReference(mix(entry.key, limit)) {
			return limit
		}
	}
	return whole
}
