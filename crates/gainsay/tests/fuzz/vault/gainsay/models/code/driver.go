//go:build gainsay

package main

import (
	"gainsay"
	"vault"
)

type keypad struct {
	vault.Vault
	sim *gainsay.Sim
}

func (pad *keypad) State() gainsay.State { return gainsay.State{"matched": pad.Matched} }

func (pad *keypad) Moves() []gainsay.Move {
	moves := []gainsay.Move{gainsay.NewMove("Service")}
	for digit := 0; digit < 4; digit++ {
		moves = append(moves, gainsay.NewMove("Press", digit))
	}
	return moves
}

func (pad *keypad) Step(move gainsay.Move) {
	pad.sim.Emit(move.Kind, move.Args...)
	if move.Kind == "Press" {
		pad.Press(move.Args[0].(int))
	} else {
		pad.Service()
	}
}

func main() {
	options := gainsay.Options{Weights: map[string]float64{"Press": 1000, "Service": 0.001}}
	gainsay.Serve(options, func(sim *gainsay.Sim) gainsay.Driver { return &keypad{sim: sim} })
}
