package commit

// CoordinatorLog is on disk. It holds each committed transaction until every participant has acknowledged it.
type CoordinatorLog map[Tx]bool

// Coordinator decides transactions. One that it knows nothing of has aborted.
type Coordinator struct {
	participants []string
	send         func(to string, message Message)
	log          CoordinatorLog
	votes        map[Tx]map[string]bool
	acks         map[Tx]map[string]bool
}

// RecoverCoordinator starts from a log, which may be empty.
func RecoverCoordinator(participants []string, log CoordinatorLog, send func(string, Message)) *Coordinator {
	c := &Coordinator{participants, send, log, map[Tx]map[string]bool{}, map[Tx]map[string]bool{}}
	for tx := range log {
		c.acks[tx] = map[string]bool{}
	}
	return c
}

// IsOpen says whether votes are still being collected.
func (c *Coordinator) IsOpen(tx Tx) bool { return c.votes[tx] != nil }

// Begin asks for votes on a new transaction.
func (c *Coordinator) Begin(tx Tx, key int) {
	c.votes[tx] = map[string]bool{}
	c.broadcast(Message{Kind: Prepare, Tx: tx, Key: key})
}

// Timeout gives up on missing votes, or reminds those who have not acknowledged a commit.
func (c *Coordinator) Timeout(tx Tx) {
	if c.IsOpen(tx) {
		c.abort(tx)
	}
	for _, participant := range c.participants {
		if c.log[tx] && !c.acks[tx][participant] {
			c.send(participant, Message{Kind: Commit, Tx: tx})
		}
	}
}

// Receive handles a participant's message.
func (c *Coordinator) Receive(from string, message Message) {
	switch tx := message.Tx; message.Kind {
	case Yes:
		c.countVote(from, tx)
	case No:
		if c.IsOpen(tx) {
			c.abort(tx)
		}
	case Ack:
		c.countAck(from, tx)
	case Query:
		c.answer(from, tx)
	}
}

func (c *Coordinator) countVote(from string, tx Tx) {
	if !c.IsOpen(tx) {
		return
	}
	c.votes[tx][from] = true
	if len(c.votes[tx]) == len(c.participants) {
		c.log[tx] = true
		c.acks[tx] = map[string]bool{}
		delete(c.votes, tx)
		c.broadcast(Message{Kind: Commit, Tx: tx})
	}
}

func (c *Coordinator) countAck(from string, tx Tx) {
	if !c.log[tx] {
		return
	}
	c.acks[tx][from] = true
	if len(c.acks[tx]) == len(c.participants) {
		delete(c.log, tx)
		delete(c.acks, tx)
	}
}

func (c *Coordinator) answer(from string, tx Tx) {
	if c.log[tx] {
		c.send(from, Message{Kind: Commit, Tx: tx})
	}
	if !c.log[tx] && !c.IsOpen(tx) {
		c.send(from, Message{Kind: Abort, Tx: tx})
	}
}

func (c *Coordinator) abort(tx Tx) {
	delete(c.votes, tx)
	c.broadcast(Message{Kind: Abort, Tx: tx})
}

func (c *Coordinator) broadcast(message Message) {
	for _, participant := range c.participants {
		c.send(participant, message)
	}
}
