// Package counter is the target of the protocol suite.
package counter

type Counter struct {
	Limit int
	value int
}

func (counter *Counter) Load() int { return counter.value }

func (counter *Counter) Store(value int) {
	if value > counter.Limit {
		panic("over the limit")
	}
	counter.value = value
}
