//go:build gainsay

package main

import (
	"example.com/commit"
	"gainsay"
)

const boss = "coordinator"

func main() {
	weights := map[string]float64{"Begin": 0.3, "Timeout": 0.1, "Ask": 0.1, "Drop": 0.05, "Duplicate": 0.05, "Crash": 0.02}
	gainsay.Serve(gainsay.Options{Weights: weights}, newSystem)
}

type system struct {
	sim          *gainsay.Sim
	names        []string
	keys         []int
	begun        commit.Tx
	network      *gainsay.Network[string, commit.Message]
	coordinator  *commit.Coordinator
	decided      commit.CoordinatorLog
	participants map[string]*commit.Participant
	logs         map[string]commit.ParticipantLog
}

func newSystem(sim *gainsay.Sim) gainsay.Driver {
	s := &system{
		sim: sim, names: gainsay.Constant[[]string](sim, "Participants"), decided: commit.CoordinatorLog{},
		participants: map[string]*commit.Participant{}, logs: map[string]commit.ParticipantLog{},
	}
	for tx, keys := 1, gainsay.Constant[int](sim, "Keys"); tx <= gainsay.Constant[int](sim, "Transactions"); tx++ {
		s.keys = append(s.keys, tx%keys)
	}
	nodes := append([]string{boss}, s.names...)
	s.network = gainsay.NewNetwork[string, commit.Message](nodes, gainsay.NetworkOptions{Faults: []string{"Drop", "Duplicate"}})
	for _, node := range nodes {
		s.logs[node] = commit.ParticipantLog{}
		s.boot(node)
	}
	return s
}

func (s *system) boot(node string) {
	if node == boss {
		s.coordinator = commit.RecoverCoordinator(s.names, s.decided, func(to string, m commit.Message) { s.network.Send(boss, to, m) })
	} else {
		s.participants[node] = commit.RecoverParticipant(s.logs[node], func(m commit.Message) { s.network.Send(node, boss, m) })
	}
}

func (s *system) Moves() []gainsay.Move {
	moves := append(s.network.Moves(), gainsay.NewMove("Crash", boss))
	if int(s.begun) < len(s.keys) {
		moves = append(moves, gainsay.NewMove("Begin", boss))
	}
	for tx := commit.Tx(1); tx <= s.begun; tx++ {
		if s.coordinator.IsOpen(tx) || s.decided[tx] {
			moves = append(moves, gainsay.NewMove("Timeout", boss, tx))
		}
	}
	for _, name := range s.names {
		moves = append(moves, gainsay.NewMove("Crash", name))
		for tx := commit.Tx(1); tx <= s.begun; tx++ {
			if s.logs[name][tx].Status == commit.Prepared {
				moves = append(moves, gainsay.NewMove("Ask", name, tx))
			}
		}
	}
	return moves
}

func (s *system) Step(move gainsay.Move) {
	node := move.Args[0].(string)
	switch move.Kind {
	case "Begin":
		s.begun++
		s.sim.Emit("Begin", s.begun)
		s.coordinator.Begin(s.begun, s.keys[s.begun-1])
	case "Timeout":
		s.sim.Emit("Timeout", move.Args[1])
		s.coordinator.Timeout(move.Args[1].(commit.Tx))
	case "Ask":
		s.sim.Emit("Ask", move.Args...)
		s.participants[node].Timeout(move.Args[1].(commit.Tx))
	case "Crash":
		s.sim.Emit("Crash", node)
		s.network.Clear(node)
		s.boot(node)
	case "Deliver":
		message, _ := s.network.Step(move)
		if to := move.Args[1].(string); to == boss {
			s.sim.Emit("Hear", node, message.Kind, message.Tx)
			s.coordinator.Receive(node, message)
		} else {
			s.sim.Emit("Obey", to, message.Kind, message.Tx)
			s.participants[to].Receive(message)
		}
	default:
		s.network.Step(move)
		s.sim.Emit(move.Kind, move.Args...)
	}
}

func (s *system) State() gainsay.State {
	var open, logged []commit.Tx
	status := map[string][]commit.Status{}
	for tx := commit.Tx(1); int(tx) <= len(s.keys); tx++ {
		if s.coordinator.IsOpen(tx) {
			open = append(open, tx)
		}
		if s.decided[tx] {
			logged = append(logged, tx)
		}
		for _, name := range s.names {
			status[name] = append(status[name], s.logs[name][tx].Status)
		}
	}
	return gainsay.State{"open": open, "logged": logged, "status": status}
}
