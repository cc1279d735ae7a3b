---- MODULE StoreTrace ----
\* What TLC needs in order to do the same as `gainsay tla validate Store.tla trace.ndjson`.
EXTENDS Store, Json, TLC
VARIABLE at

Trace == ndJsonDeserialize("trace.ndjson")

TraceInit == Init /\ at = 1
TraceNext ==
    /\ at <= Len(Trace) /\ at' = at + 1
    /\ LET event == Trace[at] IN
        /\ CASE event.action = "Lock" -> Lock(event.args[1], event.args[2])
             [] event.action = "Commit" -> Commit(event.args[1], event.args[2])
             [] event.action = "Unlock" -> Unlock(event.args[1], event.args[2])
             [] event.action = "Apply" -> Apply
        /\ pc' = event.state.pc /\ holder' = event.state.holder /\ value' = event.state.value
        /\ queue' = event.state.queue /\ replica' = event.state.replica

Accepted == TLCGet("stats").distinct = Len(Trace) + 1
====
