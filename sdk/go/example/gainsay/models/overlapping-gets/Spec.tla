---- MODULE Spec ----
EXTENDS Naturals
CONSTANT Clients
VARIABLES loads, served, loader

Init == loads = 0 /\ served = {} /\ loader = {}

Load(client) ==
    /\ loader = {}
    /\ loader' = {client}
    /\ loads' = loads + 1
    /\ UNCHANGED served

\* The others wait until the client that loads has its value.
Receive(client, value) ==
    /\ client \notin served
    /\ loader # {} /\ loader \subseteq served \cup {client}
    /\ served' = served \cup {client}
    /\ UNCHANGED <<loads, loader>>

Next == \E client \in Clients : Load(client) \/ Receive(client, "page")

LoadedOnce == loads <= 1
AllServed == served = Clients
====
