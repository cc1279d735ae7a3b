package gainsay

import (
	"encoding/json"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestValuesAreWrittenAsGainsayReadsThem(t *testing.T) {
	type entry struct {
		Term   uint8 `json:"term,omitempty"`
		Data   []byte
		Hidden int `json:"-"`
		secret int
	}
	for _, each := range []struct {
		value    any
		expected string
	}{
		{[]string(nil), `[]`},
		{map[string]int(nil), `{}`},
		{map[string]struct{}{"b": {}, "a": {}}, `["a","b"]`},
		{map[[2]int]bool{{2, 1}: true, {1, 2}: false}, `{"#map":[[[1,2],false],[[2,1],true]]}`},
		{&entry{3, []byte{7}, 1, 1}, `{"term":3,"Data":[7]}`},
		{[]any{nil, "a\n", json.RawMessage(`{"#set":[]}`)}, `[null,"a\n",{"#set":[]}]`},
	} {
		if written := string(appendValue(nil, each.value)); written != each.expected {
			t.Errorf("%#v is written as %s, not %s", each.value, written, each.expected)
		}
	}
}

// Each script alternates a move and a part of the reply to it.
var scripts = map[string]struct {
	setup  func(*Sim)
	script []string
}{
	"a task that waits for a lock is blocked, and goes on to its next pause once it has it": {
		func(sim *Sim) {
			var lock sync.Mutex
			for _, name := range []string{"a", "b"} {
				name := name
				sim.Spawn(name, func() {
					lock.Lock()
					sim.Pause()
					lock.Unlock()
					sim.Emit("Leave", name)
				})
			}
		},
		[]string{`["Run","a"]`, ``, `["Run","b"]`, `"moves":[["Run","a"]],"blocked":["b"]`, `["Run","a"]`, `"moves":[["Run","b"]]}`},
	},
	"events keep their order even if the waker is held up": {
		func(sim *Sim) {
			signal := make(chan int, 1)
			sim.Spawn("b", func() { <-signal; sim.Emit("Woken") })
			sim.Spawn("a", func() { signal <- 1; time.Sleep(time.Millisecond); sim.Emit("Waker") })
		},
		[]string{`["Run","b"]`, ``, `["Run","a"]`, `"Waker","args":[]},{"action":"Woken"`},
	},
	"a goroutine of the target's becomes a task when it pauses": {
		func(sim *Sim) { sim.Spawn("a", func() { go func() { sim.PauseAt("disk"); sim.Emit("Done") }() }) },
		[]string{`["Run","a"]`, `"moves":[["Run","goroutine-2"]],"pauses":["disk"]`, `["Run","goroutine-2"]`, `Done`},
	},
	"an alarm ends a wait": {
		func(sim *Sim) {
			sim.Spawn("a", func() {
				sim.AfterFunc(time.Second, func() { sim.Emit("Stopped") }).Stop()
				sim.Emit("Waited", (<-sim.After(time.Hour)).Sub(epoch)/time.Minute)
			})
		},
		[]string{`["Run","a"]`, `"moves":[["Tick"]],"blocked":["a"]}`, `["Tick"]`, `[{"action":"Waited","args":[60]}]`},
	},
	"a daemon may wait for ever": {
		func(sim *Sim) { sim.SpawnDaemon("a", func() { select {} }) },
		[]string{`["Run","a"]`, `"moves":[]}`},
	},
	"a wait that cannot be scheduled is an error": {
		func(sim *Sim) { sim.Spawn("a", func() { time.Sleep(stepLimit * 3 / 2) }) },
		[]string{`["Run","a"]`, `{"error":"a goroutine is stuck at gainsay_test.go:`},
	},
	"a pause must be declared": {
		func(sim *Sim) { sim.Spawn("a", func() { sim.PauseAt("dsik") }) },
		[]string{`["Run","a"]`, `{"error":"the pause dsik is not among Options.Pauses"}`},
	},
}

func TestGoroutinesAreScheduled(t *testing.T) {
	folder, _ := os.Getwd()
	root, stepLimit, mainGoroutine = folder+"/", 500*time.Millisecond, currentGoroutine()
	runtime.GOMAXPROCS(1)
	for name, each := range scripts {
		each := each
		served := server{options: Options{Pauses: []string{"disk"}}, setup: func(sim *Sim) Driver {
			each.setup(sim)
			return StateFunc(func() State { return nil })
		}}
		if reply := string(served.answer(nil, []byte(`{"op":"reset"}`))); !strings.Contains(reply, `"moves":[["Run"`) {
			t.Fatalf("%s: %s", name, reply)
		}
		for at := 0; at < len(each.script); at += 2 {
			reply := string(served.answer(nil, []byte(`{"op":"step","move":`+each.script[at]+`}`)))
			if !strings.Contains(reply, each.script[at+1]) {
				t.Errorf("%s: the reply to %s is %s, without %s", name, each.script[at], reply, each.script[at+1])
			}
		}
		served.current.end()
	}
}
