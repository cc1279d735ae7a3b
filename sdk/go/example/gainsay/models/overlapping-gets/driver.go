//go:build gainsay

package main

import (
	"example.com/memo"
	"gainsay"
)

func main() {
	gainsay.Serve(gainsay.Options{Pauses: []string{"load"}}, func(sim *gainsay.Sim) gainsay.Driver {
		loads, served := 0, []string{}
		cache := memo.New(func(string) string {
			loads++
			sim.Emit("Load")
			sim.PauseAt("load")
			return "page"
		})
		for _, client := range gainsay.Constant[[]string](sim, "Clients") {
			client := client
			sim.Spawn(client, func() {
				value := cache.Get("key")
				sim.Emit("Receive", client, value)
				served = append(served, client)
			})
		}
		return gainsay.StateFunc(func() gainsay.State { return gainsay.State{"loads": loads, "served": served} })
	})
}
