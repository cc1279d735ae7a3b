package gainsay

import (
	"encoding/json"
	"math/rand"
	"os"
	"strings"
	"sync"
	"time"
)

// Sim is gainsay's side of one run: its settings, its events, its tasks and its clock.
type Sim struct {
	// Seed is for any randomness that the target needs.
	Seed int64

	options   *Options
	constants map[string]json.RawMessage
	knobs     map[string]json.RawMessage
	random    *rand.Rand
	folder    string

	// lock guards all that follows.
	lock    sync.Mutex
	events  []byte
	pauses  []string
	failure *failure
	mistake mistake
	tasks   []*task
	elapsed time.Duration
	alarms  []*Alarm
	isOver  bool
}

// Emit says that the spec's action has just happened. An argument that is nil or left out matches anything.
func (sim *Sim) Emit(action string, args ...any) {
	event := appendString([]byte(`{"action":`), action)
	event = append(appendValue(append(event, `,"args":`...), args), "},"...)
	sim.awaitQuiet()
	sim.lock.Lock()
	defer sim.lock.Unlock()
	sim.events = append(sim.events, event...)
}

// Constant reads a constant of Spec.cfg. Sets are slices, and model values are strings.
func Constant[T any](sim *Sim, name string) T {
	text, isKnown := sim.constants[name]
	if !isKnown {
		panic(misused("Spec.cfg has no constant %s", name))
	}
	return decoded[T]("constant", name, text)
}

// Knob reads this run's value of one of [Options.Knobs].
func Knob[T any](sim *Sim, name string) T {
	values := sim.options.Knobs[name]
	if len(values) == 0 {
		panic(misused("Options.Knobs has no values for %s", name))
	}
	text, isSet := sim.knobs[name]
	if !isSet {
		text = appendValue(nil, values[0])
	}
	return decoded[T]("knob", name, text)
}

func decoded[T any](what, name string, text []byte) (value T) {
	if err := json.Unmarshal(text, &value); err != nil {
		panic(misused("the %s %s is %s, which is no %T", what, name, text, value))
	}
	return value
}

// Rand is seeded for this run.
func (sim *Sim) Rand() *rand.Rand {
	if sim.random == nil {
		sim.random = rand.New(rand.NewSource(sim.Seed))
	}
	return sim.random
}

// Folder is an empty folder for this run, and the only place in which the target can write.
func (sim *Sim) Folder() string {
	if sim.folder == "" {
		folder, err := os.MkdirTemp("", "run")
		if err != nil {
			panic(misused("cannot make the run's folder: %v", err))
		}
		sim.folder = folder
	}
	return sim.folder
}

// guard runs code of the driver or the target, and keeps the first panic.
func (sim *Sim) guard(work func()) {
	defer func() {
		if thrown := recover(); thrown != nil {
			failed, slip := blame(thrown)
			sim.lock.Lock()
			defer sim.lock.Unlock()
			if sim.failure == nil && sim.mistake == "" {
				sim.failure, sim.mistake = failed, slip
			}
		}
	}()
	work()
}

var (
	usualFaults = strings.Fields("Cancel Crash Restart Kill Drop Duplicate Corrupt Cut Partition")
	modelFaults = strings.Fields(os.Getenv("GAINSAY_FAULTS"))
)

func (sim *Sim) isFault(kind string) bool {
	return contains(usualFaults, kind) || contains(modelFaults, kind) || contains(sim.options.Faults, kind)
}

func contains[T comparable](items []T, wanted T) bool {
	for _, item := range items {
		if item == wanted {
			return true
		}
	}
	return false
}
