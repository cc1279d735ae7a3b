package gainsay

import (
	"errors"
	"os"
	"sync"
)

// TraceLog records what running code does, for `gainsay tla validate`. It needs no driver, and is safe for many
// goroutines. Log a step while still holding the lock that makes it atomic.
type TraceLog struct {
	lock sync.Mutex
	file *os.File
}

// NewTraceLog creates or empties the file.
func NewTraceLog(path string) (*TraceLog, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &TraceLog{file: file}, nil
}

// Start records the state before the first step.
func (trace *TraceLog) Start(state State) error {
	return trace.write(map[string]any{"events": []any{}, "state": state})
}

// Log says that the spec's action has happened, and left these variables so. Any of them may be left out.
func (trace *TraceLog) Log(action string, args []any, state State) error {
	return trace.write(map[string]any{"action": action, "args": args, "state": state})
}

// Close closes the file. Each line is written as it comes, so a crash loses none.
func (trace *TraceLog) Close() error { return trace.file.Close() }

func (trace *TraceLog) write(record map[string]any) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			slip, isMistake := thrown.(mistake)
			if !isMistake {
				panic(thrown)
			}
			err = errors.New(string(slip))
		}
	}()
	line := append(appendValue(nil, record), '\n')
	trace.lock.Lock()
	defer trace.lock.Unlock()
	_, err = trace.file.Write(line)
	return err
}
