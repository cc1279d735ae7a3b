// Package memo remembers what is slow to load.
package memo

import "sync"

// Cache loads each key at most once, however many callers ask for it together.
type Cache struct {
	load   func(key string) string
	lock   sync.Mutex
	values map[string]string
}

// New makes an empty cache.
func New(load func(key string) string) *Cache {
	return &Cache{load: load, values: map[string]string{}}
}

// Get returns the key's value, and loads it if nobody has yet.
func (cache *Cache) Get(key string) string {
	cache.lock.Lock()
	defer cache.lock.Unlock()
	value, isKnown := cache.values[key]
	if !isKnown {
		value = cache.load(key)
		cache.values[key] = value
	}
	return value
}
