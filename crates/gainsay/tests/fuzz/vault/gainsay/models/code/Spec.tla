---- MODULE Spec ----
EXTENDS Naturals, Sequences
VARIABLE matched

Code == <<2, 0, 3, 1, 3, 0, 1, 2>>
Init == matched = 0
Press(digit) == matched' = IF matched < Len(Code) /\ Code[matched + 1] = digit THEN matched + 1 ELSE 0
Service == matched' = 0
Next == Service \/ \E digit \in 0..3 : Press(digit)

Bounded == matched <= Len(Code)
Started == matched > 0
Progress == matched
====
