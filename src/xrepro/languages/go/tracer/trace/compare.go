package trace

import "strconv"

// A value differs if the passing runs never had it at its site. Go has no shadow memory to follow it through, so a
// difference is taken to descend from the latest origin, unless its site is of a kind that can begin one.
const (
	compared  = 1 << 15 // of a site's values, so that a long run does not fill the filter
	aftermath = 1000    // events after a difference, in which a new origin may be its doing
	atOnce    = 20      // events after new code, in which a difference is taken to come out of it
)

var (
	suspects, _ = strconv.Atoi(setting("XREPRO_SUSPECTS")) // the flags that the cause can give an origin

	current    *record    // the latest origin
	differedAt uint64     // the clock at the latest difference
	views      [3]*record // the latest pointer casts since then
	inNewCode  bool       // which the passing runs never ran
	newCodeAt  uint64     // the clock when it last ran
	hasFailed  bool       // what follows is an echo
)

func has(fact uint64) bool {
	if isInReference(fact) {
		return true
	}
	remember(fact)
	return false
}

func inOrder(entry *record, occurrence, value uint64) uint64 {
	return mix(mix(entry.key+2, occurrence), value)
}

func observe(site *Site, entry *record, value uint64) {
	occurrence := entry.count
	entry.count++
	file.clock++
	file.latest = uint64(site.number)
	if site.Role&Word != 0 && extended(site.Form, 4, value) != value {
		remember(flagFact(entry.key, wide))
	}
	if occurrence >= compared {
		return
	}
	if occurrence < firstValues {
		entry.first[occurrence] = value
	}
	isInStep := (occurrence < firstValues || site.Form == Error) && has(inOrder(entry, occurrence, value))
	isNovel := !has(mix(entry.key, value))
	if reference == nil {
		return
	}
	if isNovel && entry.flags&known != 0 && suspects == 0 { // as in the second passing run
		remember(flagFact(entry.key, noisy))
	}
	if !hasFailed && !site.isChosen {
		follow(site, entry, value, isNovel && entry.flags&noisy == 0)
	}
	if !isInStep {
		entry.flags |= outOfStep
	}
}

func follow(site *Site, entry *record, value uint64, differs bool) {
	isView, wasInNewCode := site.Role&Puns != 0 && site.Form == Nothing, inNewCode
	inNewCode = entry.flags&known == 0
	if isView && views[0] != entry {
		views = [...]*record{entry, views[0], views[1]}
	}
	if !differs {
		return
	}
	keep(entry, value)
	suspicion := suspicionOf(site, entry) & uint32(suspects)
	if suspicion == 0 && !isView {
		blameViews()
	}
	if inNewCode {
		newCodeAt = file.clock
	} else if origin := current; origin != nil && origin.flags&known == 0 && file.clock-newCodeAt < atOnce {
		origin.flags |= escaped
	}
	isDecision := site.Form == Truth && !inNewCode // such as a test of the byte order, whose code is what matters
	switch {
	case site.Role&GivesUp != 0:
		if hasFailed = true; current != nil {
			current.flags |= printed
		}
	case inNewCode && suspects&leaving != 0 && site.Form != Nothing && site.Form != Truth:
		begin(entry, 0)
	case suspicion != 0, inNewCode && !wasInNewCode, site.Role&Makes != 0 && !isRecent(), current == nil && !isDecision:
		begin(entry, suspicion)
	}
	// Goroutines share these without a lock, which can blur the order and no more.
	if origin := current; origin != nil {
		differedAt, origin.last = file.clock, file.clock
		if site.Kind == Branch {
			origin.lastTurn = file.clock
		}
	}
}

func isRecent() bool { return current != nil && file.clock-differedAt < aftermath }

func suspicionOf(site *Site, entry *record) uint32 {
	switch {
	case site.Role&Puns != 0:
		return punned
	case entry.flags&wide != 0, site.Role&Word != 0 && site.Form == Error:
		return narrowed
	}
	return 0
}

// blameViews makes origins of the casts that came before a difference, since what goes through them is not recorded.
func blameViews() {
	before := current
	for number := len(views) - 1; number >= 0 && suspects&punned != 0; number-- {
		if view := views[number]; view != nil {
			current = before
			keep(view, 0)
			begin(view, punned)
		}
	}
	views = [len(views)]*record{}
}

// keep notes a site's first value that differs.
func keep(entry *record, value uint64) {
	if entry.began != 0 {
		return
	}
	entry.value, entry.occurrence, entry.began = value, entry.count-1, file.clock
	if entry.flags&outOfStep == 0 {
		entry.flags |= inStep
	}
}

func begin(entry *record, suspicion uint32) {
	if entry.own == 0 {
		if isRecent() {
			entry.parent = current.own
		}
		file.origins++
		entry.own = file.origins
		entry.flags |= suspicion
		if suspicion != 0 { // it counts even if a later origin takes its trail
			entry.lastTurn = file.clock
		}
	}
	current = entry
}
