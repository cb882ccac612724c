// Package pyrandom gives the numbers that Python's random module gives for a
// seed. Trees use seeds to spread hosts over times, and those must not move
// when pinch takes over from Salt.
package pyrandom

import (
	"crypto/sha512"
	"fmt"
	"math/big"
	"math/bits"
	"slices"
)

const size, shift = 624, 397

// Random is the Mersenne Twister, MT19937.
type Random struct {
	state [size]uint32
	next  int
}

// New is Python's random.Random(seed) for a whole number.
func New(seed *big.Int) *Random {
	key := []uint32{0}
	for i := range seed.BitLen() {
		if i/32 == len(key) {
			key = append(key, 0)
		}
		key[i/32] |= uint32(new(big.Int).Abs(seed).Bit(i)) << (i % 32)
	}
	r := &Random{}
	s := &r.state
	s[0] = 19650218
	spread := func(i int) uint32 { return s[i-1] ^ s[i-1]>>30 }
	for i := 1; i < size; i++ {
		s[i] = 1812433253*spread(i) + uint32(i)
	}
	i := 1
	stir := func(factor, addend uint32) {
		s[i] = s[i] ^ spread(i)*factor + addend
		if i++; i == size {
			s[0], i = s[size-1], 1
		}
	}
	for n := range max(size, len(key)) {
		stir(1664525, key[n%len(key)]+uint32(n%len(key)))
	}
	for range size - 1 {
		stir(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
	return r
}

// NewAsSalt seeds as Salt's sample and shuffle do: with the text of the seed's
// hash, to which Python adds a hash of its own.
func NewAsSalt(seed string) *Random {
	text := fmt.Appendf(nil, "%x", sha512.Sum512([]byte(seed)))
	digest := sha512.Sum512(text)
	return New(new(big.Int).SetBytes(append(text, digest[:]...)))
}

func (r *Random) word() uint32 {
	s, i := &r.state, r.next
	r.next = (i + 1) % size
	y := s[i]&(1<<31) | s[r.next]&(1<<31-1)
	s[i] = s[(i+shift)%size] ^ y>>1 ^ y&1*0x9908b0df
	y = s[i] ^ s[i]>>11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// Below is randrange(n), for n above 0.
func (r *Random) Below(n int) int {
	for width := bits.Len(uint(n)); ; {
		drawn := uint64(r.word()) >> max(32-width, 0)
		if width > 32 {
			drawn |= uint64(r.word()) >> (64 - width) << 32
		}
		if int(drawn) < n {
			return int(drawn)
		}
	}
}

// Sample is sample(items, count), for a count from 0 to their number.
func Sample[T any](r *Random, items []T, count int) []T {
	// Python picks by one of two methods, whichever needs less memory.
	poolLimit := 21
	if count > 5 {
		poolLimit += 1 << (2 * ((bits.Len(uint(3*count-1)) + 1) / 2))
	}
	picked, pool, taken := make([]T, 0, count), slices.Clone(items), map[int]bool{}
	for len(picked) < count {
		i := r.Below(len(pool))
		if !taken[i] {
			picked = append(picked, pool[i])
		}
		if len(items) <= poolLimit {
			pool[i], pool = pool[len(pool)-1], pool[:len(pool)-1]
		} else {
			taken[i] = true
		}
	}
	return picked
}
