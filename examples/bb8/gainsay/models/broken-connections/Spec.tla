---- MODULE Spec ----
EXTENDS Naturals
CONSTANTS Clients, MaxSize
VARIABLES
    stage,
    open,        \* connections, idle or not
    idle,
    connecting,
    broken,      \* the clients whose connection has broken
    woken,       \* the waiting clients that have been notified
    permit       \* a notification that found nobody waiting, and is kept

At(s) == {c \in Clients : stage[c] = s}
Becomes(c, s) == stage' = [stage EXCEPT ![c] = s]
Min(a, b) == IF a < b THEN a ELSE b

Init ==
    /\ stage = [c \in Clients |-> "new"]
    /\ open = 0 /\ idle = 0 /\ connecting = 0
    /\ broken = {} /\ woken = {} /\ permit = FALSE

NotifyOne ==
    IF At("waiting") = woken
    THEN permit' = TRUE /\ UNCHANGED woken
    ELSE \E c \in At("waiting") \ woken : woken' = woken \cup {c} /\ UNCHANGED permit

Take(c) ==
    /\ c \in At("new") \cup woken /\ idle > 0
    /\ Becomes(c, "holding")
    /\ idle' = idle - 1
    /\ woken' = woken \ {c}
    /\ UNCHANGED <<open, connecting, broken, permit>>

\* A kept notification sends the client round the loop once more, so it asks for two connections.
Wait(c) ==
    /\ c \in At("new") \cup woken /\ idle = 0
    /\ Becomes(c, "waiting")
    /\ connecting' = Min(connecting + (IF permit THEN 2 ELSE 1), MaxSize - open)
    /\ woken' = woken \ {c}
    /\ permit' = FALSE
    /\ UNCHANGED <<open, idle, broken>>

Connect ==
    /\ connecting > 0
    /\ connecting' = connecting - 1 /\ open' = open + 1 /\ idle' = idle + 1
    /\ NotifyOne
    /\ UNCHANGED <<stage, broken>>

Break(c) ==
    /\ c \in At("holding") \ broken
    /\ broken' = broken \cup {c}
    /\ UNCHANGED <<stage, open, idle, connecting, woken, permit>>

Return(c) ==
    /\ c \in At("holding") \ broken
    /\ Becomes(c, "done")
    /\ idle' = idle + 1
    /\ NotifyOne
    /\ UNCHANGED <<open, connecting, broken>>

Discard(c) ==
    /\ c \in At("holding") \cap broken
    /\ Becomes(c, "done")
    /\ open' = open - 1
    /\ UNCHANGED <<idle, connecting, broken, woken, permit>>

\* Work takes no time, so a wait can time out only when nothing else is left to happen.
TimeOut(c) ==
    /\ c \in At("waiting")
    /\ At("new") = {} /\ At("holding") = {} /\ woken = {} /\ connecting = 0
    /\ Becomes(c, "timed out")
    /\ UNCHANGED <<open, idle, connecting, broken, woken, permit>>

Next == Connect \/ \E c \in Clients : Take(c) \/ Wait(c) \/ Break(c) \/ Return(c) \/ Discard(c) \/ TimeOut(c)

NobodyStarves == At("timed out") = {}

WithinMaxSize == open + connecting <= MaxSize

AllServed == At("done") = Clients
====
