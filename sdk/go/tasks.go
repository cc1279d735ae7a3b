package gainsay

import (
	"fmt"
	"runtime"
	"time"
)

// task is a goroutine that is held at gates.
type task struct {
	name       string
	mustFinish bool
	id         string
	gate       chan struct{}
	state      taskState
	// wakesAt is the time on the virtual clock before which it does not go on.
	wakesAt time.Duration
	// place is where it is blocked.
	place string
}

type taskState int

const (
	// running is for the one task whose gate was opened last, until it stops.
	running taskState = iota
	paused
	// blocked is in a wait of Go's own, or just out of one.
	blocked
	// woken is out of such a wait, and held until all others have stopped, so that events keep one order.
	woken
	finished
)

// Spawn adds a goroutine, paused before its first line. The move `Run name` lets it run until it pauses, blocks or
// ends. If it is blocked when nothing else can happen, that is a deadlock.
func (sim *Sim) Spawn(name string, work func()) { sim.spawn(name, true, work) }

// SpawnDaemon is like [Sim.Spawn], for a goroutine that may wait for ever.
func (sim *Sim) SpawnDaemon(name string, work func()) { sim.spawn(name, false, work) }

func (sim *Sim) spawn(name string, mustFinish bool, work func()) {
	sim.lock.Lock()
	defer sim.lock.Unlock()
	if sim.find(func(other *task) bool { return other.name == name }) != nil {
		panic(misused("two tasks are named %s", name))
	}
	spawned := sim.addTask(name, mustFinish)
	go func() {
		sim.lock.Lock()
		spawned.id = currentGoroutine()
		sim.lock.Unlock()
		defer sim.setState(spawned, finished)
		if _, isOpen := <-spawned.gate; isOpen {
			sim.guard(work)
		}
	}()
}

// Pause lets other tasks run. Call it from a task, or from a hook or a dependency that the target calls. A goroutine
// that the target started becomes a task at its first pause. In setup, State, Moves and Step it does nothing.
func (sim *Sim) Pause() { sim.Sleep(0) }

// PauseAt is a pause that some run must reach. Its name must be among [Options.Pauses].
func (sim *Sim) PauseAt(name string) {
	if !contains(sim.options.Pauses, name) {
		panic(misused("the pause %s is not among Options.Pauses", name))
	}
	if currentGoroutine() != mainGoroutine {
		sim.lock.Lock()
		sim.pauses = append(sim.pauses, name)
		sim.lock.Unlock()
		sim.Pause()
	}
}

// Sleep is a pause after which the virtual clock has advanced.
func (sim *Sim) Sleep(duration time.Duration) {
	id := currentGoroutine()
	sim.lock.Lock()
	if id == mainGoroutine {
		sim.elapsed += duration
		sim.lock.Unlock()
		return
	}
	current := sim.find(func(each *task) bool { return each.id == id })
	if current == nil {
		current = sim.addTask(fmt.Sprint("goroutine-", len(sim.tasks)+1), false)
		current.id = id
	}
	current.wakesAt = sim.elapsed + duration
	sim.hold(current, paused)
}

// awaitQuiet holds a task that another has woken.
func (sim *Sim) awaitQuiet() {
	sim.lock.Lock()
	if sim.find(func(each *task) bool { return each.state == blocked }) != nil {
		id := currentGoroutine()
		if current := sim.find(func(each *task) bool { return each.id == id && each.state == blocked }); current != nil {
			sim.hold(current, woken)
			return
		}
	}
	sim.lock.Unlock()
}

// hold releases the lock, and waits at the task's gate. Once the run is over, it ends the goroutine.
func (sim *Sim) hold(current *task, state taskState) {
	current.state = state
	isOver := sim.isOver
	sim.lock.Unlock()
	if isOver {
		runtime.Goexit()
	}
	if _, isOpen := <-current.gate; !isOpen {
		runtime.Goexit()
	}
}

func (sim *Sim) addTask(name string, mustFinish bool) *task {
	added := &task{name: name, mustFinish: mustFinish, gate: make(chan struct{}, 1), state: paused}
	sim.tasks = append(sim.tasks, added)
	return added
}

func (sim *Sim) find(matches func(*task) bool) *task {
	for _, each := range sim.tasks {
		if matches(each) {
			return each
		}
	}
	return nil
}

func (sim *Sim) setState(changed *task, state taskState) {
	sim.lock.Lock()
	defer sim.lock.Unlock()
	changed.state = state
}

func (sim *Sim) open(chosen *task) {
	sim.lock.Lock()
	defer sim.lock.Unlock()
	chosen.state = running
	if chosen.wakesAt > sim.elapsed {
		sim.elapsed = chosen.wakesAt
	}
	chosen.gate <- struct{}{}
}

// settle returns once every goroutine is at a gate, blocked or finished.
func (sim *Sim) settle() {
	for runtime.NumGoroutine() > idleGoroutines || len(sim.tasks) > 0 {
		next := sim.noteBlocked(awaitStandstill())
		if next == nil {
			return
		}
		sim.open(next)
	}
}

// noteBlocked returns the first task that was woken, if any.
func (sim *Sim) noteBlocked(alive map[string]goroutine) *task {
	sim.lock.Lock()
	defer sim.lock.Unlock()
	for _, each := range sim.tasks {
		if stopped, isAlive := alive[each.id]; !isAlive {
			each.state = finished
		} else if each.state == running || each.state == blocked {
			each.state, each.place = blocked, stopped.place()
		}
	}
	return sim.find(func(each *task) bool { return each.state == woken })
}

func awaitStandstill() map[string]goroutine {
	for started := time.Now(); ; {
		runtime.Gosched()
		alive, busy := map[string]goroutine{}, goroutine{}
		for _, each := range otherGoroutines() {
			alive[each.id] = each
			if !each.isBlocked() && each.isOurs() {
				busy = each
			}
		}
		if busy.id == "" {
			return alive
		}
		if time.Since(started) > stepLimit {
			panic(misused("a goroutine is stuck at %s (%s), in a loop or in a wait that gainsay cannot schedule. "+
				"It schedules channels, the sync package and the clock of Sim", busy.place(), busy.status))
		}
		time.Sleep(time.Since(started) / 10)
	}
}
