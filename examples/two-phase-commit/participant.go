package commit

// Status is how far a transaction has got at one participant.
type Status string

// Committed and Aborted are final.
const (
	Unknown   Status = ""
	Prepared  Status = "prepared"
	Committed Status = "committed"
	Aborted   Status = "aborted"
)

// Record is what a participant has promised or done.
type Record struct {
	Status Status
	Key    int
}

// ParticipantLog is on disk.
type ParticipantLog map[Tx]Record

// Participant votes for a transaction if it can lock its key.
type Participant struct {
	send   func(Message)
	log    ParticipantLog
	locked map[int]bool
}

// RecoverParticipant starts from a log, which may be empty.
func RecoverParticipant(log ParticipantLog, send func(Message)) *Participant {
	p := &Participant{send, log, map[int]bool{}}
	for _, record := range log {
		if record.Status == Prepared {
			p.locked[record.Key] = true
		}
	}
	return p
}

// Timeout asks what has become of a prepared transaction.
func (p *Participant) Timeout(tx Tx) { p.send(Message{Kind: Query, Tx: tx}) }

// Receive handles the coordinator's message.
func (p *Participant) Receive(message Message) {
	switch tx := message.Tx; message.Kind {
	case Prepare:
		p.prepare(tx, message.Key)
	case Commit:
		p.finish(tx, Committed)
		p.send(Message{Kind: Ack, Tx: tx})
	case Abort:
		p.finish(tx, Aborted)
	}
}

func (p *Participant) prepare(tx Tx, key int) {
	if p.log[tx].Status == Unknown && p.locked[key] {
		p.log[tx] = Record{Aborted, key}
	}
	if p.log[tx].Status == Unknown {
		p.locked[key] = true
		p.log[tx] = Record{Prepared, key}
	}
	if p.log[tx].Status == Aborted {
		p.send(Message{Kind: No, Tx: tx})
	} else {
		p.send(Message{Kind: Yes, Tx: tx})
	}
}

// finish leaves a final status alone: the coordinator answers a late query about a forgotten commit with Abort.
func (p *Participant) finish(tx Tx, outcome Status) {
	record := p.log[tx]
	if record.Status == Prepared {
		delete(p.locked, record.Key)
	}
	if record.Status != Committed && record.Status != Aborted {
		p.log[tx] = Record{outcome, record.Key}
	}
}
