package gainsay

import (
	"sort"
	"time"
)

// Go's own clock cannot be replaced, so give the target these functions in place of the time package's.

var epoch = time.Unix(1_700_000_000, 0).UTC()

// Now reads the virtual clock. Each reading is later than the last, as code that orders things by timestamp expects.
func (sim *Sim) Now() time.Time {
	sim.lock.Lock()
	defer sim.lock.Unlock()
	sim.elapsed += time.Microsecond
	return epoch.Add(sim.elapsed)
}

// Alarm is a pending call. The move `Tick` makes the earliest.
type Alarm struct {
	sim  *Sim
	due  time.Duration
	ring func()
}

// AfterFunc is like [time.AfterFunc].
func (sim *Sim) AfterFunc(duration time.Duration, ring func()) *Alarm {
	sim.lock.Lock()
	defer sim.lock.Unlock()
	alarm := &Alarm{sim, sim.elapsed + duration, ring}
	sim.alarms = append(sim.alarms, alarm)
	sort.SliceStable(sim.alarms, func(left, right int) bool { return sim.alarms[left].due < sim.alarms[right].due })
	return alarm
}

// After is like [time.After].
func (sim *Sim) After(duration time.Duration) <-chan time.Time {
	channel := make(chan time.Time, 1)
	sim.AfterFunc(duration, func() { channel <- sim.Now() })
	return channel
}

// Stop says whether the call was still pending.
func (alarm *Alarm) Stop() bool {
	sim := alarm.sim
	sim.lock.Lock()
	defer sim.lock.Unlock()
	for at, pending := range sim.alarms {
		if pending == alarm {
			sim.alarms = append(sim.alarms[:at], sim.alarms[at+1:]...)
			return true
		}
	}
	return false
}

func (sim *Sim) tick() {
	alarm := sim.alarms[0]
	sim.alarms = sim.alarms[1:]
	if alarm.due > sim.elapsed {
		sim.elapsed = alarm.due
	}
	go sim.guard(alarm.ring)
}
