---- MODULE Spec ----
EXTENDS Naturals, Sequences, FiniteSets
CONSTANTS People, Most
VARIABLES inside, queue, visits

Waiting == {queue[i] : i \in DOMAIN queue}

Init == inside = {} /\ queue = <<>> /\ visits = 0

Ask(p) ==
    /\ p \notin inside \cup Waiting
    /\ queue' = Append(queue, p)
    /\ UNCHANGED <<inside, visits>>

Admit ==
    /\ queue # <<>>
    /\ inside = {}
    /\ inside' = inside \cup {Head(queue)} /\ queue' = Tail(queue)
    /\ UNCHANGED visits

Leave(p) ==
    /\ p \in inside
    /\ inside' = inside \ {p}
    /\ visits' = 1
    /\ UNCHANGED queue

Next == Admit \/ \E p \in People : Ask(p) \/ Leave(p)

Alone == Cardinality(inside) <= 1
Visited == visits > 0
Few == visits <= Most
====
