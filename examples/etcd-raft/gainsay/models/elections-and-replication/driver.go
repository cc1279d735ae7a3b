//go:build gainsay

package main

import (
	"io"
	"log"
	"math"

	"gainsay"
	"go.etcd.io/etcd/raft"
	pb "go.etcd.io/etcd/raft/raftpb"
)

func main() {
	gainsay.Serve(gainsay.Options{
		// At 0, a message carries one entry at most.
		Knobs:   map[string][]any{"MaxSizePerMsg": {1 << 20, 0}},
		Weights: map[string]float64{"Campaign": 0.1, "Heartbeat": 0.2, "Propose": 0.3, "Drop": 0.1, "Crash": 0.02},
	}, newCluster)
}

var (
	handlers = map[pb.MessageType]string{
		pb.MsgVote: "HandleVote", pb.MsgVoteResp: "HandleVoteReply",
		pb.MsgApp: "HandleAppend", pb.MsgAppResp: "HandleAppendReply",
		pb.MsgHeartbeat: "HandleHeartbeat", pb.MsgHeartbeatResp: "HandleHeartbeatReply",
	}
	roles = map[raft.StateType]string{
		raft.StateFollower: "follower", raft.StateCandidate: "candidate", raft.StateLeader: "leader",
	}
)

type cluster struct {
	sim     *gainsay.Sim
	ids     []uint64
	nodes   map[uint64]*raft.RawNode
	disks   map[uint64]disk
	network *gainsay.Network[uint64, pb.Message]
}

// disk survives a crash. It knows the members from the start, so that the log need not.
type disk struct {
	*raft.MemoryStorage
	members []uint64
}

func (d disk) InitialState() (pb.HardState, pb.ConfState, error) {
	hard, _, err := d.MemoryStorage.InitialState()
	return hard, pb.ConfState{Voters: d.members}, err
}

func newCluster(sim *gainsay.Sim) gainsay.Driver {
	c := &cluster{sim: sim, nodes: map[uint64]*raft.RawNode{}, disks: map[uint64]disk{}}
	for id := uint64(1); id <= gainsay.Constant[uint64](sim, "Size"); id++ {
		c.ids = append(c.ids, id)
	}
	c.network = gainsay.NewNetwork[uint64, pb.Message](c.ids, gainsay.NetworkOptions{Faults: []string{"Drop"}})
	for _, id := range c.ids {
		c.disks[id] = disk{raft.NewMemoryStorage(), c.ids}
		c.boot(id)
	}
	return c
}

func (c *cluster) boot(id uint64) {
	node, err := raft.NewRawNode(&raft.Config{
		ID: id, ElectionTick: 10, HeartbeatTick: 1, Storage: c.disks[id], Logger: silence,
		MaxSizePerMsg: gainsay.Knob[uint64](c.sim, "MaxSizePerMsg"), MaxCommittedSizePerReady: 1 << 20, MaxInflightMsgs: 8,
	})
	must(err)
	c.nodes[id] = node
}

func (c *cluster) Moves() []gainsay.Move {
	moves := c.network.Moves()
	for _, id := range c.ids {
		if c.nodes[id].BasicStatus().RaftState == raft.StateLeader {
			moves = append(moves, gainsay.NewMove("Propose", id), gainsay.NewMove("Heartbeat", id))
		} else {
			moves = append(moves, gainsay.NewMove("Campaign", id))
		}
		moves = append(moves, gainsay.NewMove("Crash", id))
	}
	return moves
}

func (c *cluster) Step(move gainsay.Move) {
	id := move.Args[0].(uint64)
	switch move.Kind {
	case "Deliver":
		message, _ := c.network.Step(move)
		id = message.To
		c.sim.Emit(handlers[message.Type], message.From, id)
		must(c.nodes[id].Step(message))
	case "Drop":
		c.network.Step(move)
		c.sim.Emit("Drop", move.Args...)
	case "Campaign":
		c.sim.Emit("Campaign", id)
		must(c.nodes[id].Campaign())
	case "Propose":
		c.sim.Emit("Propose", id)
		must(c.nodes[id].Propose([]byte("x")))
	case "Heartbeat":
		c.nodes[id].Tick()
	case "Crash":
		c.sim.Emit("Crash", id)
		c.network.Clear(id)
		c.boot(id)
	}
	c.drain(id)
}

// drain does what the package asks of its user: save, then send.
func (c *cluster) drain(id uint64) {
	for node := c.nodes[id]; node.HasReady(); {
		ready := node.Ready()
		must(c.disks[id].Append(ready.Entries))
		if !raft.IsEmptyHardState(ready.HardState) {
			must(c.disks[id].SetHardState(ready.HardState))
		}
		for _, message := range ready.Messages {
			if message.Type == pb.MsgApp {
				c.sim.Emit("SendAppend", id, message.To, message.Index, message.Index+uint64(len(message.Entries)))
			} else if message.Type == pb.MsgHeartbeat {
				c.sim.Emit("SendHeartbeat", id, message.To)
			}
			c.network.Send(id, message.To, message)
		}
		node.Advance(ready)
	}
}

func (c *cluster) State() gainsay.State {
	var term, vote, commit []uint64
	var role []string
	var logs [][]uint64
	for _, id := range c.ids {
		status := c.nodes[id].BasicStatus()
		term, vote, commit = append(term, status.Term), append(vote, status.Vote), append(commit, status.Commit)
		role, logs = append(role, roles[status.RaftState]), append(logs, c.disks[id].terms())
	}
	return gainsay.State{"term": term, "vote": vote, "commit": commit, "role": role, "log": logs}
}

func (d disk) terms() (terms []uint64) {
	if last, _ := d.LastIndex(); last > 0 {
		entries, err := d.Entries(1, last+1, math.MaxUint64)
		must(err)
		for _, entry := range entries {
			terms = append(terms, entry.Term)
		}
	}
	return terms
}

// quiet spares the cost of formatting what nobody reads. It still panics where the package asks for that.
type quiet struct{ *raft.DefaultLogger }

func (quiet) Infof(string, ...any) {}

var silence = quiet{&raft.DefaultLogger{Logger: log.New(io.Discard, "", 0)}}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
