package syntax

import "sync"

// memory holds the tree of one document. A tree is larger than the values that
// are made of it and lives only until they are, so the next document reuses it.
type memory struct {
	nodes    slab[Node]
	pointers slab[*Node]
	// open holds the content of the collections being read.
	open []*Node
}

var spareMemory = sync.Pool{New: func() any { return new(memory) }}

func (m *memory) release() {
	m.nodes.reset()
	m.pointers.reset()
	spareMemory.Put(m)
}

// slab cuts small slices from blocks that grow.
type slab[T any] struct {
	block []T
	used  int
}

const smallestBlock, largestBlock = 32, 8192

func (s *slab[T]) take(n int) []T {
	if s.used+n > len(s.block) {
		s.block, s.used = make([]T, max(n, smallestBlock, min(2*len(s.block), largestBlock))), 0
	}
	s.used += n
	return s.block[s.used-n : s.used : s.used]
}

func (s *slab[T]) reset() {
	clear(s.block[:s.used])
	s.used = 0
}
