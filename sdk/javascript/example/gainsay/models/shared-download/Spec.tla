---- MODULE Spec ----
EXTENDS Naturals
CONSTANT Clients
VARIABLES asked, served, downloads

Init == asked = {} /\ served = {} /\ downloads = 0

Ask(c) ==
    /\ c \notin asked
    /\ asked' = asked \cup {c}
    /\ downloads' = IF asked = {} THEN 1 ELSE downloads
    /\ UNCHANGED served

Receive(c) ==
    /\ c \in asked \ served
    /\ served' = served \cup {c}
    /\ UNCHANGED <<asked, downloads>>

Next == \E c \in Clients : Ask(c) \/ Receive(c)

OneDownload == downloads <= 1

AllServed == served = Clients
====
