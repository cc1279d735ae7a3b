package gainsay

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
)

// failure is a panic or a deadlock in the target. It ends the run.
type failure struct {
	Kind    string  `json:"kind"`
	Message string  `json:"message"`
	File    *string `json:"file"`
	Line    *int    `json:"line"`
}

var root = os.Getenv("GAINSAY_ROOT") + string(filepath.Separator)

// blame says whose a panic is: the target's if the innermost frame within the repository is, and otherwise the
// driver's. It must be called while the panic unwinds.
func blame(thrown any) (*failure, mistake) {
	if known, isKnown := thrown.(mistake); isKnown {
		return nil, known
	}
	callers := make([]uintptr, 256)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, "main.") {
			break
		}
		if file, isTarget := inTarget(frame.File); isTarget && !strings.HasPrefix(frame.Function, "gainsay.") {
			return &failure{"panic", fmt.Sprint(thrown), &file, &frame.Line}, ""
		}
	}
	return nil, misused("the driver panics: %v\n%s", thrown, debug.Stack())
}

// inTarget gives a path from the repository's root, and whether it is of the code under test.
func inTarget(path string) (string, bool) {
	file := strings.TrimPrefix(path, root)
	return file, file != path && !strings.HasPrefix(file, "gainsay/") && !strings.HasPrefix(file, ".gainsay/")
}
