---- MODULE Spec ----
\* Raft as etcd's package runs it without pre-vote, snapshots or changes of membership. An entry is just its term.
\* When the leader sends which entries is left open, so any flow control conforms.
EXTENDS Naturals, Sequences, FiniteSets
CONSTANT Size
VARIABLES term, vote, log, commit,    \* on disk
          role, lead, ballots, match, \* lost in a crash
          net

Nodes == 1..Size
None == 0
Min(a, b) == IF a < b THEN a ELSE b
Max(a, b) == IF a > b THEN a ELSE b
Count(P(_)) == Cardinality({n \in Nodes : P(n)})
TermAt(n, index) == IF index = 0 THEN 0 ELSE log[n][index]
LastTerm(n) == TermAt(n, Len(log[n]))
NoBallots == [n \in Nodes |-> "open"]
NoMatches == [n \in Nodes |-> 0]

Init ==
    /\ term = [n \in Nodes |-> 0]
    /\ vote = [n \in Nodes |-> None]
    /\ log = [n \in Nodes |-> <<>>]
    /\ commit = [n \in Nodes |-> 0]
    /\ role = [n \in Nodes |-> "follower"]
    /\ lead = [n \in Nodes |-> None]
    /\ ballots = [n \in Nodes |-> NoBallots]
    /\ match = [n \in Nodes |-> NoMatches]
    /\ net = [from \in Nodes |-> [to \in Nodes |-> <<>>]]

\* One node's variables as a record, and the step that gives them new values.
Node(n) == [term |-> term[n], vote |-> vote[n], log |-> log[n], commit |-> commit[n],
            role |-> role[n], lead |-> lead[n], ballots |-> ballots[n], match |-> match[n]]
Set(n, new) ==
    /\ term' = [term EXCEPT ![n] = new.term]
    /\ vote' = [vote EXCEPT ![n] = new.vote]
    /\ log' = [log EXCEPT ![n] = new.log]
    /\ commit' = [commit EXCEPT ![n] = new.commit]
    /\ role' = [role EXCEPT ![n] = new.role]
    /\ lead' = [lead EXCEPT ![n] = new.lead]
    /\ ballots' = [ballots EXCEPT ![n] = new.ballots]
    /\ match' = [match EXCEPT ![n] = new.match]
NodesStay == UNCHANGED <<term, vote, log, commit, role, lead, ballots, match>>

Follower(node, leader) ==
    [node EXCEPT !.role = "follower", !.lead = leader, !.ballots = NoBallots, !.match = NoMatches]

Has(from, to, kind) == net[from][to] # <<>> /\ Head(net[from][to]).kind = kind
Message(from, to) == Head(net[from][to])
IsStale(from, to) == Message(from, to).term < term[to]
Consume(from, to) == net' = [net EXCEPT ![from][to] = Tail(@)]
Reply(from, to, reply) == net' = [net EXCEPT ![from][to] = Tail(@), ![to][from] = Append(@, reply)]
Send(from, to, message) == net' = [net EXCEPT ![from][to] = Append(@, message)] /\ NodesStay

\* The receiver, once it has taken up a higher term.
Receiver(from, to) ==
    LET heard == Message(from, to).term
    IN IF heard > term[to] THEN [Follower(Node(to), None) EXCEPT !.term = heard, !.vote = None] ELSE Node(to)

Campaign(n) ==
    /\ role[n] # "leader"
    /\ Set(n, [Follower(Node(n), None) EXCEPT !.term = @ + 1, !.vote = n, !.role = "candidate", !.ballots[n] = "yes"])
    /\ LET request == [kind |-> "vote", term |-> term[n] + 1, last |-> Len(log[n]), lastTerm |-> LastTerm(n)]
       IN net' = [net EXCEPT ![n] = [to \in Nodes |-> IF to = n THEN <<>> ELSE Append(@[to], request)]]

HandleVote(from, to) ==
    /\ Has(from, to, "vote")
    /\ LET m == Message(from, to)
           node == Receiver(from, to)
           grants == /\ node.vote = from \/ (node.vote = None /\ node.lead = None)
                     /\ m.lastTerm > LastTerm(to) \/ (m.lastTerm = LastTerm(to) /\ m.last >= Len(log[to]))
       IN IF IsStale(from, to) THEN Consume(from, to) /\ NodesStay
          ELSE /\ Set(to, IF grants THEN [node EXCEPT !.vote = from] ELSE node)
               /\ Reply(from, to, [kind |-> "voteReply", term |-> m.term, says |-> IF grants THEN "yes" ELSE "no"])

HandleVoteReply(from, to) ==
    /\ Has(from, to, "voteReply")
    /\ Consume(from, to)
    /\ LET node == Receiver(from, to)
           counted == [node EXCEPT !.ballots[from] = IF @ = "open" THEN Message(from, to).says ELSE @]
           IsFor(n) == counted.ballots[n] = "yes"
           MayBeFor(n) == counted.ballots[n] # "no"
       IN Set(to, CASE IsStale(from, to) \/ node.role # "candidate" -> node
                  [] OTHER -> IF 2 * Count(IsFor) > Size
                              THEN [Follower(node, to) EXCEPT !.role = "leader", !.log = Append(@, node.term)]
                              ELSE IF 2 * Count(MayBeFor) > Size THEN counted ELSE Follower(node, None))

Propose(n) ==
    /\ role[n] = "leader"
    /\ log' = [log EXCEPT ![n] = Append(@, term[n])]
    /\ UNCHANGED <<term, vote, commit, role, lead, ballots, match, net>>

SendAppend(from, to, previous, last) ==
    Send(from, to, [kind |-> "append", term |-> term[from], previous |-> previous, previousTerm |-> TermAt(from, previous),
                    entries |-> SubSeq(log[from], previous + 1, last), commit |-> commit[from]])

HandleAppend(from, to) ==
    /\ Has(from, to, "append")
    /\ LET m == Message(from, to)
           node == Follower(Receiver(from, to), from)
           last == m.previous + Len(m.entries)
           holdsAll == last <= Len(log[to]) /\ SubSeq(log[to], m.previous + 1, last) = m.entries
           Answer(index) == Reply(from, to, [kind |-> "appendReply", term |-> m.term, holds |-> index])
       IN IF IsStale(from, to) THEN Consume(from, to) /\ NodesStay
          ELSE IF m.previous < commit[to] THEN Set(to, node) /\ Answer(commit[to])
          ELSE IF m.previous > Len(log[to]) \/ TermAt(to, m.previous) # m.previousTerm THEN Set(to, node) /\ Answer(0)
          ELSE /\ Set(to, [node EXCEPT !.log = IF holdsAll THEN @ ELSE SubSeq(@, 1, m.previous) \o m.entries,
                                       !.commit = Max(@, Min(m.commit, last))])
               /\ Answer(last)

\* The leader commits the last entry that a majority holds, but only if that is of its own term.
HandleAppendReply(from, to) ==
    /\ Has(from, to, "appendReply")
    /\ Consume(from, to)
    /\ LET node == Receiver(from, to)
           matches == [match[to] EXCEPT ![from] = Max(@, Message(from, to).holds)]
           held == {matches[n] : n \in Nodes}
           shared == {index \in held : 2 * Count(LAMBDA n : n = to \/ matches[n] >= index) > Size}
           best == CHOOSE index \in shared : \A other \in shared : other <= index
       IN Set(to, IF IsStale(from, to) \/ node.role # "leader" THEN node
                  ELSE [node EXCEPT !.match = matches, !.commit = IF TermAt(to, best) = term[to] THEN Max(@, best) ELSE @])

SendHeartbeat(from, to) ==
    Send(from, to, [kind |-> "heartbeat", term |-> term[from], commit |-> Min(match[from][to], commit[from])])

HandleHeartbeat(from, to) ==
    /\ Has(from, to, "heartbeat")
    /\ IF IsStale(from, to) THEN Consume(from, to) /\ NodesStay
       ELSE /\ Set(to, [Follower(Receiver(from, to), from) EXCEPT !.commit = Max(@, Message(from, to).commit)])
            /\ Reply(from, to, [kind |-> "heartbeatReply", term |-> Message(from, to).term])

HandleHeartbeatReply(from, to) == Has(from, to, "heartbeatReply") /\ Consume(from, to) /\ Set(to, Receiver(from, to))

Drop(from, to) == net[from][to] # <<>> /\ Consume(from, to) /\ NodesStay

\* The node starts again at once: one that stays down is one that gets no turn.
Crash(n) ==
    /\ Set(n, Follower(Node(n), None))
    /\ net' = [from \in Nodes |-> [to \in Nodes |-> IF n \in {from, to} THEN <<>> ELSE net[from][to]]]

Next ==
    \E n \in Nodes :
        \/ Campaign(n) \/ Propose(n) \/ Crash(n)
        \/ \E to \in Nodes \ {n} :
            \/ /\ net[n][to] # <<>>
               /\ \/ HandleVote(n, to) \/ HandleVoteReply(n, to)
                  \/ HandleAppend(n, to) \/ HandleAppendReply(n, to)
                  \/ HandleHeartbeat(n, to) \/ HandleHeartbeatReply(n, to)
                  \/ Drop(n, to)
            \/ /\ role[n] = "leader"
               /\ \/ SendHeartbeat(n, to)
                  \/ \E previous \in 0..Len(log[n]) :
                      \E last \in {Min(previous + 1, Len(log[n])), Len(log[n])} : SendAppend(n, to, previous, last)

Committed(n) == SubSeq(log[n], 1, Min(commit[n], Len(log[n])))
IsPrefix(short, long) == Len(short) <= Len(long) /\ SubSeq(long, 1, Len(short)) = short

OneLeaderPerTerm == \A a, b \in Nodes : role[a] = "leader" /\ role[b] = "leader" /\ term[a] = term[b] => a = b
CommittedAgree == \A a, b \in Nodes : commit[a] <= commit[b] => IsPrefix(Committed(a), Committed(b))
LeaderHoldsCommitted == \A a, b \in Nodes : role[a] = "leader" /\ term[b] <= term[a] => IsPrefix(Committed(b), log[a])
CommittedStays == [][\A n \in Nodes : IsPrefix(Committed(n), Committed(n)')]_<<log, commit>>

FollowerCommits == \E n \in Nodes : role[n] = "follower" /\ commit[n] > 0
LeaderIsReplaced == \E a, b \in Nodes : role[a] = "leader" /\ role[b] = "leader" /\ term[a] < term[b]

\* For fuzzing: how each node stands to the others, whichever node it is and however long the run has been.
Standing(n) ==
    [role |-> role[n],
     vote |-> IF vote[n] = None THEN "none" ELSE IF vote[n] = n THEN "own" ELSE "other",
     aheadInTerm |-> Count(LAMBDA m : term[m] < term[n]),
     aheadInLog |-> Count(LAMBDA m : Len(log[m]) < Len(log[n])),
     aheadInCommit |-> Count(LAMBDA m : commit[m] < commit[n]),
     uncommitted |-> Min(Len(log[n]) - commit[n], 2),
     endsInOwnTerm |-> LastTerm(n) = term[n],
     conflicts |-> \E m \in Nodes : ~IsPrefix(log[m], log[n]) /\ ~IsPrefix(log[n], log[m])]
Outline == LET all == [n \in Nodes |-> Standing(n)] IN {<<all[n], Count(LAMBDA m : all[m] = all[n])>> : n \in Nodes}

\* For the exhaustive search only: nodes 1 and 2 stand for election once each. Real runs go far beyond it.
Small ==
    /\ \A n \in Nodes : term[n] <= 2 /\ Len(log[n]) <= 1 /\ (role[n] = "candidate" => term[n] = n)
    /\ Cardinality({<<a, b, at>> \in Nodes \X Nodes \X (1..3) : at <= Len(net[a][b])}) <= 2
====
