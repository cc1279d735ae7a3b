package memo

import "testing"

func TestAValueIsRemembered(t *testing.T) {
	loaded := ""
	cache := New(func(key string) string { loaded += key; return loaded })
	if first, second := cache.Get("a"), cache.Get("a"); first != "a" || second != "a" {
		t.Fatalf("got %q and %q", first, second)
	}
}
