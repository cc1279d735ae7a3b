package main

import (
	"fmt"
	"os"
	"time"

	"counter"
	"gainsay"
)

func main() {
	if os.Getenv("CASE") == "counter" {
		gainsay.Serve(gainsay.Options{Knobs: map[string][]any{"amount": {1, 2}}}, newCounter)
	} else {
		gainsay.Serve(gainsay.Options{Weights: map[string]float64{"Drop": 0.5}, Faults: []string{"Crash"}}, newMail)
	}
}

func newCounter(sim *gainsay.Sim) gainsay.Driver {
	shared := &counter.Counter{Limit: gainsay.Constant[int](sim, "Limit")}
	for _, client := range gainsay.Constant[[]string](sim, "Clients") {
		client := client
		sim.Spawn(client, func() {
			fmt.Println(client, "starts")
			switch client {
			case "stuck":
				<-make(chan int)
			case "sleepy":
				sim.Sleep(time.Hour)
			case "clumsy":
				panic("a slip")
			}
			seen := shared.Load()
			sim.Emit("Read", client)
			sim.Pause()
			shared.Store(seen + gainsay.Knob[int](sim, "amount"))
			sim.Emit("Write", client)
		})
	}
	return gainsay.StateFunc(func() gainsay.State { return gainsay.State{"count": shared.Load()} })
}

// newMail picks the type of the nodes, which may be names or numbers.
func newMail(sim *gainsay.Sim) gainsay.Driver {
	if _, areNames := gainsay.Constant[[]any](sim, "Nodes")[0].(string); areNames {
		return newMailOf[string](sim)
	}
	return newMailOf[int](sim)
}

type mail[Node comparable] struct {
	sim           *gainsay.Sim
	first, second Node
	network       *gainsay.Network[Node, int]
	timers        gainsay.Timers
	trace         *gainsay.TraceLog
}

func newMailOf[Node comparable](sim *gainsay.Sim) *mail[Node] {
	nodes := gainsay.Constant[[]Node](sim, "Nodes")
	options := gainsay.NetworkOptions{
		Unordered: !gainsay.Constant[bool](sim, "Fifo"),
		Faults:    []string{"Drop", "Duplicate", "Cut", "Partition"},
	}
	m := &mail[Node]{sim: sim, first: nodes[0], second: nodes[1], network: gainsay.NewNetwork[Node, int](nodes, options)}
	m.network.Send(m.first, m.second, 1)
	m.network.Send(m.first, m.second, 2)
	m.timers.Drift = gainsay.Constant[bool](sim, "Drift")
	m.timers.Set("slow", 2*time.Second)
	m.timers.Set("fast", time.Second)
	if path := os.Getenv("TRACE"); path != "" {
		trace, err := gainsay.NewTraceLog(path)
		must(err)
		must(trace.Start(m.State()))
		m.trace = trace
	}
	return m
}

func (m *mail[Node]) Moves() []gainsay.Move {
	return append(append(m.network.Moves(), m.timers.Moves()...), gainsay.NewMove("Send"), gainsay.NewMove("Crash"))
}

func (m *mail[Node]) Step(move gainsay.Move) {
	switch move.Kind {
	case "Timeout":
		m.timers.Fire(move.Args[0].(string))
	case "Send":
		m.network.Send(m.first, m.second, 3)
	case "Crash":
		m.network.Clear(m.second)
		m.timers.Cancel("slow")
	default:
		if message, concernsOne := m.network.Step(move); concernsOne {
			m.sim.Emit(move.Kind, message)
		}
	}
	if m.trace != nil {
		must(m.trace.Log(move.Kind, move.Args, m.State()))
	}
}

func (m *mail[Node]) State() gainsay.State {
	return gainsay.State{
		"flight": m.network.InFlight(m.first, m.second),
		"now":    m.timers.Now / time.Second,
		"echo":   gainsay.Constant[any](m.sim, "Echo"),
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
