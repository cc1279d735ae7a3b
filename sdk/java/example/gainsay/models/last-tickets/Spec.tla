---- MODULE Spec ----
EXTENDS Naturals, FiniteSets
CONSTANTS Buyers, Tickets
VARIABLES left, sold, buying

Init == left = Tickets /\ sold = {} /\ buying = {}

\* A buyer who finds a ticket keeps the lock until the sale.
Read(b) ==
    /\ buying = {}
    /\ buying' = IF left > 0 THEN {b} ELSE {}
    /\ UNCHANGED <<left, sold>>

Write(b) ==
    /\ b \in buying \ sold
    /\ left' = left - 1
    /\ sold' = sold \cup {b}
    /\ buying' = {}

Next == \E b \in Buyers \ sold : Read(b) \/ Write(b)

NoneOversold == left + Cardinality(sold) = Tickets

SoldOut == left = 0
====
