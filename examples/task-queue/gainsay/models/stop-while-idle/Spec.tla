---- MODULE Spec ----
EXTENDS Naturals
CONSTANT Capacity
VARIABLES waiting, unfinished, stopping, worker, owner

Init == waiting = 0 /\ unfinished = 0 /\ stopping = FALSE /\ worker = "looking" /\ owner = "using"

\* Only a drowsy worker, which has found nothing and is not asleep yet, holds the lock between two steps.
LockIsFree == worker # "drowsy"
Notify == worker' = IF worker = "asleep" THEN "notified" ELSE worker

Submit ==
    /\ owner = "using" /\ LockIsFree /\ waiting < Capacity
    /\ waiting' = waiting + 1 /\ unfinished' = unfinished + 1 /\ Notify
    /\ UNCHANGED <<stopping, owner>>

RaiseFlag ==
    /\ owner = "using"
    /\ stopping' = TRUE /\ owner' = "flagged"
    /\ UNCHANGED <<waiting, unfinished, worker>>

Broadcast ==
    /\ owner = "flagged"
    /\ owner' = "joining" /\ Notify
    /\ UNCHANGED <<waiting, unfinished, stopping>>

Join ==
    /\ owner = "joining" /\ worker = "gone"
    /\ owner' = "done"
    /\ UNCHANGED <<waiting, unfinished, stopping, worker>>

Take ==
    /\ worker = "looking" /\ waiting > 0
    /\ worker' = "running" /\ waiting' = waiting - 1
    /\ UNCHANGED <<unfinished, stopping, owner>>

Finish ==
    /\ worker = "running"
    /\ worker' = "looking" /\ unfinished' = unfinished - 1
    /\ UNCHANGED <<waiting, stopping, owner>>

Goes(from, to) == worker = from /\ worker' = to /\ UNCHANGED <<waiting, unfinished, stopping, owner>>

Leave == waiting = 0 /\ stopping /\ Goes("looking", "gone")
FindNothing == waiting = 0 /\ ~stopping /\ Goes("looking", "drowsy")
Sleep == Goes("drowsy", "asleep")
WakeUnasked == Goes("asleep", "looking")
Wake == Goes("notified", "looking") \/ WakeUnasked

Next == Submit \/ RaiseFlag \/ Broadcast \/ Join \/ Take \/ Finish \/ Leave \/ FindNothing \/ Sleep \/ Wake

Stopped == owner = "done"
NothingDropped == Stopped => unfinished = 0
RunsATask == unfinished > waiting
====
