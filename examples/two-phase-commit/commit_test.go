package commit

import "testing"

func TestATransactionCommitsAndIsForgotten(t *testing.T) {
	var pending []func()
	var coordinator *Coordinator
	decided, promised := CoordinatorLog{}, ParticipantLog{}
	participant := RecoverParticipant(promised, func(message Message) {
		pending = append(pending, func() { coordinator.Receive("p", message) })
	})
	coordinator = RecoverCoordinator([]string{"p"}, decided, func(_ string, message Message) {
		pending = append(pending, func() { participant.Receive(message) })
	})
	for coordinator.Begin(1, 7); len(pending) > 0; pending = pending[1:] {
		pending[0]()
	}
	if promised[1].Status != Committed || len(decided) != 0 {
		t.Fatalf("the logs are %v and %v", promised, decided)
	}
}
