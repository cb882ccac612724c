// Package slab is memory for short-lived trees. A run seldom collects, so what
// is not reused is faulted in afresh, which costs more than filling it.
package slab

// Of cuts small slices from blocks that grow.
type Of[T any] struct {
	block []T
	used  int
}

const smallestBlock, largestBlock = 32, 8192

// Take returns n zero items.
func (s *Of[T]) Take(n int) []T {
	if s.used+n > len(s.block) {
		s.block, s.used = make([]T, max(n, smallestBlock, min(2*len(s.block), largestBlock))), 0
	}
	s.used += n
	return s.block[s.used-n : s.used : s.used]
}

// Reset takes back all that was taken.
func (s *Of[T]) Reset() {
	clear(s.block[:s.used])
	s.used = 0
}
