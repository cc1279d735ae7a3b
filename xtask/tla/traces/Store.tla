---- MODULE Store ----
\* Clients update keys under locks, and each commit goes through a queue to a replica.
EXTENDS Naturals, Sequences
CONSTANTS Clients, Keys
VARIABLES pc, holder, value, queue, replica

Init ==
    /\ pc = [c \in Clients |-> "idle"] /\ holder = [k \in Keys |-> "nobody"]
    /\ value = [k \in Keys |-> 0] /\ replica = [k \in Keys |-> 0] /\ queue = <<>>

Lock(c, k) ==
    /\ pc[c] = "idle" /\ holder[k] = "nobody"
    /\ pc' = [pc EXCEPT ![c] = "locked"] /\ holder' = [holder EXCEPT ![k] = c]
    /\ UNCHANGED <<value, queue, replica>>

Commit(c, k) ==
    /\ pc[c] = "locked" /\ holder[k] = c /\ Len(queue) < 3
    /\ pc' = [pc EXCEPT ![c] = "committed"] /\ value' = [value EXCEPT ![k] = @ + 1]
    /\ queue' = Append(queue, [key |-> k, value |-> value[k] + 1])
    /\ UNCHANGED <<holder, replica>>

Unlock(c, k) ==
    /\ pc[c] = "committed" /\ holder[k] = c
    /\ pc' = [pc EXCEPT ![c] = "idle"] /\ holder' = [holder EXCEPT ![k] = "nobody"]
    /\ UNCHANGED <<value, queue, replica>>

Apply ==
    /\ queue # <<>>
    /\ replica' = [replica EXCEPT ![Head(queue).key] = Head(queue).value] /\ queue' = Tail(queue)
    /\ UNCHANGED <<pc, holder, value>>

Next == Apply \/ \E c \in Clients, k \in Keys : Lock(c, k) \/ Commit(c, k) \/ Unlock(c, k)

NeverAhead == \A k \in Keys : replica[k] <= value[k]
====
