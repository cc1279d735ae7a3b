---- MODULE Spec ----
EXTENDS Naturals, FiniteSets
CONSTANT Payments
VARIABLES applied, balance

Init == applied = {} /\ balance = 0

Receive(p) ==
    /\ applied' = applied \cup {p}
    /\ balance' = IF p \in applied THEN balance ELSE balance + 1

Next == \E p \in Payments : Receive(p)

AppliedOnce == balance = Cardinality(applied)

AllApplied == applied = Payments
====
