---- MODULE Spec ----
(* Sequence Paxos on three nodes, so that a leader and any one follower are a quorum. A message is
   modelled by what its sender once knew. Who is elected when is left open. *)
EXTENDS Naturals, Sequences, TLC
CONSTANTS Nodes, Values
VARIABLES
    promised,   \* each node's highest ballot: 1 to 3 are the first of nodes 1 to 3, 4 to 6 their second, ...
    log,
    decided,    \* how much of each log is decided
    accepted,   \* the ballot in which each log was written
    promises,   \* those that a leader still waits for
    terms,      \* for each ballot that won a quorum, what its leader has done
    appended

Min(a, b) == IF a < b THEN a ELSE b
Max(a, b) == IF a > b THEN a ELSE b
Prefix(s, n) == SubSeq(s, 1, Min(n, Len(s)))
After(s, n) == SubSeq(s, n + 1, Len(s))
Owner(b) == ((b - 1) % 3) + 1
Owns(n) == promised[n] > 0 /\ Owner(promised[n]) = n
Leads(n) == Owns(n) /\ accepted[n] = promised[n]
Highest == Max(promised[1], Max(promised[2], promised[3]))

Init ==
    /\ promised = [n \in Nodes |-> 0]
    /\ log = [n \in Nodes |-> <<>>]
    /\ decided = [n \in Nodes |-> 0]
    /\ accepted = [n \in Nodes |-> 0]
    /\ promises = {}
    /\ terms = <<>>
    /\ appended = {}

Prepare(n) == \E b \in (promised[n] + 1)..(Highest + 6) :
    /\ Owner(b) = n
    /\ promised' = [promised EXCEPT ![n] = b]
    /\ UNCHANGED <<log, decided, accepted, promises, terms, appended>>

Promise(n, leader) == \E b \in (promised[n] + 1)..promised[leader] :
    /\ Owner(b) = leader /\ leader # n
    /\ promised' = [promised EXCEPT ![n] = b]
    /\ promises' = IF b \in DOMAIN terms \/ promised[leader] > b THEN promises ELSE
           promises \cup {[ballot |-> b, from |-> n, accepted |-> accepted[n], log |-> log[n], decided |-> decided[n]]}
    /\ UNCHANGED <<log, decided, accepted, terms, appended>>

\* A follower with a later ballot sends all that lies beyond what the leader had decided.
Adopted(n, p) ==
    CASE p.accepted > accepted[n] -> Prefix(log[n], Max(decided[n], p.decided)) \o After(p.log, decided[n])
      [] p.accepted = accepted[n] -> log[n] \o After(p.log, Len(log[n]))
      [] OTHER -> log[n]

Adopt(n, follower) == \E p \in promises :
    /\ Owns(n) /\ p.ballot = promised[n] /\ p.from = follower
    /\ log' = [log EXCEPT ![n] = Adopted(n, p)]
    /\ decided' = [decided EXCEPT ![n] = Max(@, p.decided)]
    /\ accepted' = [accepted EXCEPT ![n] = p.ballot]
    /\ promises' = {q \in promises : q.ballot # p.ballot}
    /\ terms' = terms @@ (p.ballot :> [
           log |-> log'[n], decided |-> decided'[n], acknowledged |-> 0,
           baseBallot |-> Max(p.accepted, accepted[n]),
           baseLength |-> IF p.accepted > accepted[n] THEN Len(p.log) ELSE Len(log'[n])])
    /\ UNCHANGED <<promised, appended>>

Extend(n, v) ==
    /\ Leads(n) /\ v \notin appended
    /\ log' = [log EXCEPT ![n] = Append(@, v)]
    /\ terms' = [terms EXCEPT ![promised[n]].log = log'[n]]
    /\ appended' = appended \cup {v}
    /\ UNCHANGED <<promised, decided, accepted, promises>>

\* The leader sends only what lies beyond the part of the follower's log that it takes to be right.
Follow(n) ==
    /\ promised[n] \in DOMAIN terms /\ ~Owns(n)
    /\ LET b == promised[n]
           term == terms[b]
           kept == CASE accepted[n] = b -> Len(log[n])
                     [] accepted[n] = term.baseBallot -> Min(Len(log[n]), term.baseLength)
                     [] OTHER -> decided[n]
       IN \E length \in Max(kept, term.baseLength)..Len(term.log) :
          \E known \in {decided[n]} \cup (IF accepted[n] = b THEN decided[n] ELSE 0)..Min(length, term.decided) :
            /\ log' = [log EXCEPT ![n] = Prefix(@, kept) \o SubSeq(term.log, kept + 1, length)]
            /\ decided' = [decided EXCEPT ![n] = known]
            /\ accepted' = [accepted EXCEPT ![n] = b]
            /\ terms' = [terms EXCEPT ![b].acknowledged = Max(@, length)]
    /\ UNCHANGED <<promised, promises, appended>>

Decide(n) == Leads(n) /\ \E length \in (decided[n] + 1)..terms[promised[n]].acknowledged :
    /\ decided' = [decided EXCEPT ![n] = length]
    /\ terms' = [terms EXCEPT ![promised[n]].decided = length]
    /\ UNCHANGED <<promised, log, accepted, promises, appended>>

Next == \E n \in Nodes :
    \/ Prepare(n) \/ Follow(n) \/ Decide(n)
    \/ \E other \in Nodes : Promise(n, other) \/ Adopt(n, other)
    \/ \E v \in Values : Extend(n, v)

Small == Highest <= 3 /\ appended \in {{}, {1}, {1, 2}}

Shape == [n \in Nodes |-> <<Leads(n), Owns(n), promised[n] = Highest, accepted[n] = promised[n],
                            {m \in Nodes : accepted[m] > accepted[n]}, Min(Len(log[n]) - decided[n], 1),
                            {m \in Nodes : decided[m] > decided[n]}>>]

Agreement == \A m, n \in Nodes :
    LET both == Min(decided[m], decided[n]) IN Prefix(log[m], both) = Prefix(log[n], both)

AllDecide == \A n \in Nodes : decided[n] > 0
====
