// Package gainsay runs Go code one controlled step at a time, for gainsay to check against a model.
//
// A driver's main function calls [Serve]. docs/go-sdk.md is the manual.
package gainsay

import "fmt"

// State holds variables of the spec, by name. Any may be left out.
type State = map[string]any

// Driver is one run of the target.
type Driver interface {
	// State reads the spec's variables from the real objects. It must take no lock that a paused task may hold.
	State() State
}

// Stepper is a driver with moves of its own.
type Stepper interface {
	Driver
	// Moves lists the choices that the environment has now, always in the same order.
	Moves() []Move
	// Step makes one of them. It gets the very value that Moves returned, so the arguments keep their types.
	Step(Move)
}

// StateFunc is a driver that has only tasks.
type StateFunc func() State

// State calls the function.
func (read StateFunc) State() State { return read() }

// Move is a choice of the scheduler or the environment. Its first argument is the task, node or channel that moves.
type Move struct {
	Kind string
	Args []any
}

// NewMove makes a move such as NewMove("Crash", node).
func NewMove(kind string, args ...any) Move { return Move{kind, args} }

// Options are what a driver says of itself.
type Options struct {
	// Knobs are settings for gainsay to vary, each with its usual value first.
	Knobs map[string][]any
	// Weights say how likely each kind of move is, against 1.
	Weights map[string]float64
	// Faults are the kinds of move that are faults, beyond the usual names.
	Faults []string
	// Pauses are the names given to [Sim.PauseAt]. Some run must reach each.
	Pauses []string
}

// mistake is an error in the driver, whichever code is on the stack.
type mistake string

func misused(format string, args ...any) mistake { return mistake(fmt.Sprintf(format, args...)) }
