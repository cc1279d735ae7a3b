---- MODULE Spec ----
EXTENDS Naturals, Sequences, FiniteSets
CONSTANTS Participants, Transactions, Keys
VARIABLES begun, open, logged, \* the coordinator's; only `logged` is on disk
          heard,               \* who has voted for an open transaction, or acknowledged a logged one
          status,              \* each participant's log
          down, up             \* the channels to and from each participant

Txs == 1..Transactions
Boss == "coordinator"
Rivals(tx) == {other \in Txs \ {tx} : other % Keys = tx % Keys}
Empty == [p \in Participants |-> <<>>]

Init ==
    /\ begun = 0 /\ open = {} /\ logged = {}
    /\ heard = [tx \in Txs |-> {}]
    /\ status = [p \in Participants |-> [tx \in Txs |-> ""]]
    /\ down = Empty /\ up = Empty

Tell(whom, kind, tx) == down' = [p \in Participants |-> IF p \in whom THEN Append(down[p], <<kind, tx>>) ELSE down[p]]
Forget(tx) == heard' = [heard EXCEPT ![tx] = {}]
Abort(tx) == open' = open \ {tx} /\ Forget(tx) /\ Tell(Participants, "Abort", tx) /\ UNCHANGED logged

Begin(tx) ==
    /\ tx = begun + 1 /\ begun' = tx
    /\ open' = open \cup {tx}
    /\ Tell(Participants, "Prepare", tx)
    /\ UNCHANGED <<logged, heard, status, up>>

Timeout(tx) ==
    /\ \/ tx \in open /\ Abort(tx)
       \/ tx \in logged /\ Tell(Participants \ heard[tx], "Commit", tx) /\ UNCHANGED <<open, logged, heard>>
    /\ UNCHANGED <<begun, status, up>>

Hear(p, kind, tx) ==
    /\ up' = [up EXCEPT ![p] = Tail(@)]
    /\ UNCHANGED <<begun, status>>
    /\ LET counts == (kind = "Yes" /\ tx \in open) \/ (kind = "Ack" /\ tx \in logged) IN
       IF counts /\ heard[tx] \cup {p} # Participants
       THEN heard' = [heard EXCEPT ![tx] = @ \cup {p}] /\ UNCHANGED <<open, logged, down>>
       ELSE IF counts /\ kind = "Yes"
       THEN open' = open \ {tx} /\ logged' = logged \cup {tx} /\ Forget(tx) /\ Tell(Participants, "Commit", tx)
       ELSE IF counts THEN logged' = logged \ {tx} /\ Forget(tx) /\ UNCHANGED <<open, down>>
       ELSE IF kind = "No" /\ tx \in open THEN Abort(tx)
       ELSE /\ UNCHANGED <<open, logged, heard>>
            /\ Tell(IF kind = "Query" /\ tx \notin open THEN {p} ELSE {}, IF tx \in logged THEN "Commit" ELSE "Abort", tx)

Obey(p, kind, tx) ==
    LET old == status[p][tx]
        isLocked == \E other \in Rivals(tx) : status[p][other] = "prepared"
        new == CASE old \in {"committed", "aborted"} -> old
                 [] OTHER -> CASE kind = "Commit" -> "committed"
                               [] kind = "Abort" -> "aborted"
                               [] kind = "Prepare" -> IF old = "" /\ isLocked THEN "aborted" ELSE "prepared"
        answer == IF kind = "Commit" THEN "Ack" ELSE IF new = "aborted" THEN "No" ELSE "Yes"
    IN /\ down' = [down EXCEPT ![p] = Tail(@)]
       /\ status' = [status EXCEPT ![p][tx] = new]
       /\ up' = IF kind = "Abort" THEN up ELSE [up EXCEPT ![p] = Append(@, <<answer, tx>>)]
       /\ UNCHANGED <<begun, open, logged, heard>>

Ask(p, tx) ==
    /\ up' = [up EXCEPT ![p] = Append(@, <<"Query", tx>>)]
    /\ UNCHANGED <<begun, open, logged, heard, status, down>>

\* The node recovers at once: one that stays down is one that gets no turn.
Crash(node) ==
    /\ IF node = Boss THEN open' = {} /\ heard' = [tx \in Txs |-> {}] /\ down' = Empty /\ up' = Empty
       ELSE down' = [down EXCEPT ![node] = <<>>] /\ up' = [up EXCEPT ![node] = <<>>] /\ UNCHANGED <<open, heard>>
    /\ UNCHANGED <<begun, logged, status>>

Channel(from, to) == IF from = Boss THEN down[to] ELSE up[from]
Replace(from, to, messages) ==
    /\ IF from = Boss THEN down' = [down EXCEPT ![to] = messages] /\ UNCHANGED up
       ELSE up' = [up EXCEPT ![from] = messages] /\ UNCHANGED down
    /\ UNCHANGED <<begun, open, logged, heard, status>>
Drop(from, to) == Replace(from, to, Tail(Channel(from, to)))
Duplicate(from, to) == Replace(from, to, <<Head(Channel(from, to))>> \o Channel(from, to))

Next ==
    \/ \E tx \in Txs : Begin(tx) \/ Timeout(tx)
    \/ Crash(Boss)
    \/ \E p \in Participants :
        \/ Crash(p)
        \/ \E tx \in Txs : status[p][tx] = "prepared" /\ Ask(p, tx)
        \/ up[p] # <<>> /\ (Hear(p, Head(up[p])[1], Head(up[p])[2]) \/ Drop(p, Boss) \/ Duplicate(p, Boss))
        \/ down[p] # <<>> /\ (Obey(p, Head(down[p])[1], Head(down[p])[2]) \/ Drop(Boss, p) \/ Duplicate(Boss, p))

AllOrNone == \A tx \in Txs : \A p, q \in Participants : status[p][tx] = "committed" => status[q][tx] \in {"prepared", "committed"}
OneHolder == \A p \in Participants, tx \in Txs : status[p][tx] = "prepared" => \A other \in Rivals(tx) : status[p][other] # "prepared"
OutcomeStays == [][\A p \in Participants, tx \in Txs : status[p][tx] \in {"committed", "aborted"} => status'[p][tx] = status[p][tx]]_status

CommitsEverywhere == \E tx \in Txs : tx \notin logged /\ \A p \in Participants : status[p][tx] = "committed"

\* For fuzzing: the stage of each transaction, without the channels, and whichever participants lag.
Stages == [tx \in Txs |-> <<tx <= begun, tx \in open, tx \in logged, {status[p][tx] : p \in Participants}>>]

\* For the exhaustive search only. Real runs go far beyond it.
Small == begun <= 2 /\ \A p \in Participants : Len(down[p]) + Len(up[p]) <= 1
====
