package gainsay

import "strings"

var (
	messageFaults = []string{"Drop", "Duplicate"}
	networkFaults = []string{"Drop", "Duplicate", "Cut", "Partition"}
	networkKinds  = []string{"Deliver", "Heal", "Rejoin", "Drop", "Duplicate", "Cut", "Partition"}
)

// NetworkOptions say what a network may do. By default it keeps each channel in order, and loses nothing.
type NetworkOptions struct {
	// Unordered lets any message of a channel arrive next.
	Unordered bool
	// Faults may name Drop, Duplicate, Cut (one link, until Heal) and Partition (one node, until Rejoin).
	Faults []string
}

// Network has one channel from each node to each node. A driver offers its Moves, and passes those to its Step.
type Network[Node comparable, Message any] struct {
	nodes    []Node
	options  NetworkOptions
	channels map[[2]Node][]Message
	cut      map[[2]Node]bool
	isolated map[Node]bool
}

// NewNetwork connects all the nodes.
func NewNetwork[Node comparable, Message any](nodes []Node, options NetworkOptions) *Network[Node, Message] {
	for _, fault := range options.Faults {
		if !contains(networkFaults, fault) {
			panic(misused("a network has no fault %s; it has %s", fault, strings.Join(networkFaults, ", ")))
		}
	}
	return &Network[Node, Message]{nodes, options, map[[2]Node][]Message{}, map[[2]Node]bool{}, map[Node]bool{}}
}

// Send loses the message if the two are not connected.
func (network *Network[Node, Message]) Send(from, to Node, message Message) {
	if !contains(network.nodes, from) || !contains(network.nodes, to) {
		panic(misused("the network has no channel from %v to %v; its nodes are %v", from, to, network.nodes))
	}
	if ends := [2]Node{from, to}; network.Connected(from, to) {
		network.channels[ends] = append(network.channels[ends], message)
	}
}

// InFlight lists a channel's messages, oldest first.
func (network *Network[Node, Message]) InFlight(from, to Node) []Message {
	return append([]Message(nil), network.channels[[2]Node{from, to}]...)
}

// Connected says whether messages pass between the two.
func (network *Network[Node, Message]) Connected(one, other Node) bool {
	return one == other || !(network.cut[[2]Node{one, other}] || network.isolated[one] || network.isolated[other])
}

// Clear loses everything on its way to or from the node, as when it crashes.
func (network *Network[Node, Message]) Clear(node Node) {
	for _, other := range network.nodes {
		delete(network.channels, [2]Node{node, other})
		delete(network.channels, [2]Node{other, node})
	}
}

// Handles says whether the move is one of a network's.
func (network *Network[Node, Message]) Handles(move Move) bool {
	return contains(networkKinds, move.Kind)
}

// Moves lists what can happen now. The first two arguments of a move on a message are its sender and its receiver.
func (network *Network[Node, Message]) Moves() []Move {
	var moves []Move
	offer := func(place ...any) {
		moves = append(moves, Move{"Deliver", place})
		for _, fault := range messageFaults {
			if contains(network.options.Faults, fault) {
				moves = append(moves, Move{fault, place})
			}
		}
	}
	for _, from := range network.nodes {
		for _, to := range network.nodes {
			for index := range network.channels[[2]Node{from, to}] {
				if !network.options.Unordered {
					offer(from, to)
					break
				}
				offer(from, to, index)
			}
		}
	}
	if contains(network.options.Faults, "Cut") {
		for at, one := range network.nodes {
			for _, other := range network.nodes[at+1:] {
				moves = append(moves, NewMove(either(network.cut[[2]Node{one, other}], "Heal", "Cut"), one, other))
			}
		}
	}
	if contains(network.options.Faults, "Partition") {
		for _, node := range network.nodes {
			moves = append(moves, NewMove(either(network.isolated[node], "Rejoin", "Partition"), node))
		}
	}
	return moves
}

// Step makes one of Moves. If that delivers, drops or duplicates a message, it returns the message and true.
func (network *Network[Node, Message]) Step(move Move) (message Message, concernsOne bool) {
	if !network.Handles(move) {
		panic(misused("%s is no move of a network", move.Kind))
	}
	first := move.Args[0].(Node)
	switch move.Kind {
	case "Cut", "Heal":
		second, isCut := move.Args[1].(Node), move.Kind == "Cut"
		network.cut[[2]Node{first, second}], network.cut[[2]Node{second, first}] = isCut, isCut
	case "Partition", "Rejoin":
		network.isolated[first] = move.Kind == "Partition"
	default:
		ends, index := [2]Node{first, move.Args[1].(Node)}, 0
		if network.options.Unordered {
			index = move.Args[2].(int)
		}
		channel := network.channels[ends]
		message = channel[index]
		if move.Kind == "Duplicate" {
			network.channels[ends] = append(channel[:index+1:index+1], channel[index:]...)
		} else {
			network.channels[ends] = append(channel[:index], channel[index+1:]...)
		}
		return message, true
	}
	for ends := range network.channels {
		if !network.Connected(ends[0], ends[1]) {
			delete(network.channels, ends)
		}
	}
	return message, false
}

func either(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}
