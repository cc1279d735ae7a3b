// Package commit is two-phase commit with presumed abort, for transactions that each lock one key at every participant.
//
// A transaction commits at all participants or at none. No two transactions hold one key at the same time.
// Messages may be lost or repeated, and any node may crash and recover from its log.
package commit

// Tx identifies a transaction.
type Tx int

// Kind says what a message asks or answers.
type Kind string

// The coordinator sends the first three, and participants the others.
const (
	Prepare Kind = "Prepare"
	Commit  Kind = "Commit"
	Abort   Kind = "Abort"
	Yes     Kind = "Yes"
	No      Kind = "No"
	Ack     Kind = "Ack"
	Query   Kind = "Query"
)

// Message passes between the coordinator and one participant.
type Message struct {
	Kind Kind
	Tx   Tx
	// Key is set in a Prepare.
	Key int
}
