---- MODULE Spec ----
\* It has more states than gainsay's caches hold.
EXTENDS Naturals
VARIABLE counts

Init == counts = <<0, 0, 0>>
Add(which) == counts' = [counts EXCEPT ![which] = (@ + 1) % 64]
Next == \E which \in 1..3 : Add(which)

Bounded == \A which \in 1..3 : counts[which] < 64
Counted == counts[1] > 0
====
