---- MODULE Spec ----
EXTENDS Sequences
CONSTANT Clients
VARIABLES
    stored,     \* the record's fields in the file
    answered,   \* the clients whose push has resolved
    memory,     \* the record's fields in the database object
    loaded,
    stage,
    seen,       \* what each client's read of the file will return
    writes      \* the writes that have begun, oldest first

Init ==
    /\ stored = {}
    /\ answered = {}
    /\ memory = {}
    /\ loaded = FALSE
    /\ stage = [c \in Clients |-> "new"]
    /\ seen = [c \in Clients |-> {}]
    /\ writes = <<>>

Read(c) ==
    /\ stage[c] = "new" /\ ~loaded
    /\ stage' = [stage EXCEPT ![c] = "reading"]
    /\ seen' = [seen EXCEPT ![c] = stored]
    /\ UNCHANGED <<stored, answered, memory, loaded, writes>>

Load(c) ==
    /\ stage[c] = "reading"
    /\ stage' = [stage EXCEPT ![c] = "loaded"]
    /\ memory' = seen[c]
    /\ loaded' = TRUE
    /\ UNCHANGED <<stored, answered, seen, writes>>

Merge(c) ==
    /\ stage[c] \in {"new", "loaded"} /\ loaded
    /\ stage' = [stage EXCEPT ![c] = "saving"]
    /\ memory' = memory \cup {c}
    /\ writes' = Append(writes, [client |-> c, fields |-> memory'])
    /\ UNCHANGED <<stored, answered, loaded, seen>>

Save(c) ==
    /\ writes # <<>> /\ Head(writes).client = c
    /\ stored' = Head(writes).fields
    /\ answered' = answered \cup {c}
    /\ writes' = Tail(writes)
    /\ UNCHANGED <<memory, loaded, stage, seen>>

Next == \E c \in Clients : Read(c) \/ Load(c) \/ Merge(c) \/ Save(c)

NoFieldLost == answered \subseteq stored

AllStored == answered = Clients /\ stored = Clients
====
