package gainsay

import (
	"sort"
	"time"
)

// Timers are named timers, for code that is made of steps. The move `Timeout name` fires the earliest. The zero value
// is ready for use.
type Timers struct {
	// Drift lets any timer fire, as when clocks disagree.
	Drift bool
	// Now is the time since the run began.
	Now time.Duration

	deadlines map[string]time.Duration
}

// Set starts the timer, or starts it again.
func (timers *Timers) Set(name string, delay time.Duration) {
	if timers.deadlines == nil {
		timers.deadlines = map[string]time.Duration{}
	}
	timers.deadlines[name] = timers.Now + delay
}

// Cancel stops the timer, if it is set.
func (timers *Timers) Cancel(name string) { delete(timers.deadlines, name) }

// Moves has one for each timer that can fire now.
func (timers *Timers) Moves() []Move {
	var names []string
	var earliest time.Duration
	for name, due := range timers.deadlines {
		if names == nil || due < earliest {
			earliest = due
		}
		names = append(names, name)
	}
	sort.Strings(names)
	var moves []Move
	for _, name := range names {
		if timers.Drift || timers.deadlines[name] == earliest {
			moves = append(moves, NewMove("Timeout", name))
		}
	}
	return moves
}

// Fire advances Now to the timer's deadline.
func (timers *Timers) Fire(name string) {
	due, isSet := timers.deadlines[name]
	if !isSet {
		panic(misused("the timer %s is not set", name))
	}
	if due > timers.Now {
		timers.Now = due
	}
	timers.Cancel(name)
}
