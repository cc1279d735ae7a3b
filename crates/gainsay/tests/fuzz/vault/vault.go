// Package vault has a code too long to guess. The lock never counts more digits than the code has.
package vault

var code = []int{2, 0, 3, 1, 3, 0, 1, 2}

type Vault struct{ Matched int }

func (vault *Vault) Press(digit int) {
	if vault.Matched < len(code) && code[vault.Matched] == digit {
		vault.Matched++
	} else {
		vault.Matched = 0
	}
	if vault.Matched == len(code) {
		// The door opens.
	}
}

func (vault *Vault) Service() {
	vault.Matched = 0 // Serviced.
}
