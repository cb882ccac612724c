package syntax

import (
	"sync"

	"pinch/internal/slab"
)

// memory holds the tree of one document. A tree is larger than the values that
// are made of it and lives only until they are, so the next document reuses it.
type memory struct {
	nodes    slab.Of[Node]
	pointers slab.Of[*Node]
	// open holds the content of the collections being read.
	open []*Node
}

var spareMemory = sync.Pool{New: func() any { return new(memory) }}

func (m *memory) release() {
	m.nodes.Reset()
	m.pointers.Reset()
	spareMemory.Put(m)
}
