package gainsay

import (
	"runtime"
	"strings"
)

// goroutine is one entry of a stack dump, the only account that Go gives of who is blocked.
type goroutine struct {
	id, status, stack string
}

// waits are how the statuses begin from which only another goroutine can wake one.
var waits = []string{"chan ", "select", "sync.", "semacquire", "coroutine"}

func (each goroutine) isBlocked() bool {
	for _, wait := range waits {
		if strings.HasPrefix(each.status, wait) {
			return true
		}
	}
	return false
}

// isOurs leaves out what a library started for its own ends, such as to wait for signals.
func (each goroutine) isOurs() bool {
	return strings.Contains(each.stack, "\t"+root) || strings.Contains(each.stack, "\nmain.") ||
		strings.Contains(each.stack, "gainsay.(*Sim)")
}

// place is the innermost line of the target, or else of the driver.
func (each goroutine) place() string {
	for _, line := range strings.Split(each.stack, "\n") {
		if place := strings.TrimPrefix(line, "\t"+root); place != line {
			place, _, _ = strings.Cut(place, " +0x")
			return place
		}
	}
	return "an unknown place"
}

var dump = make([]byte, 64<<10)

// otherGoroutines is for the main goroutine alone.
func otherGoroutines() []goroutine {
	length := runtime.Stack(dump, true)
	for length == len(dump) {
		dump = make([]byte, 2*len(dump))
		length = runtime.Stack(dump, true)
	}
	var others []goroutine
	for _, entry := range strings.Split(string(dump[:length]), "\n\n")[1:] {
		others = append(others, parseGoroutine(entry))
	}
	return others
}

func currentGoroutine() string {
	var start [40]byte
	return parseGoroutine(string(start[:runtime.Stack(start[:], false)])).id
}

// parseGoroutine reads an entry that begins like "goroutine 7 [chan receive]:".
func parseGoroutine(entry string) goroutine {
	id, rest, _ := strings.Cut(strings.TrimPrefix(entry, "goroutine "), " ")
	_, rest, _ = strings.Cut(rest, "[")
	status, stack, _ := strings.Cut(rest, "]:")
	return goroutine{id, status, stack}
}

var mainGoroutine = currentGoroutine()
