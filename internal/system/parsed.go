package system

import (
	"errors"
	"io/fs"
	"os"
	"sync"
)

// Parsed holds what was read from a database file, such as /etc/passwd, until
// the file changes. Its zero value is ready, and it is safe for concurrent use.
type Parsed[T any] struct {
	mu      sync.Mutex
	from    fs.FileInfo
	content T
}

// Get returns the parsed content of the file. A missing file is an empty one.
func (p *Parsed[T]) Get(path string, parse func(data []byte) T) (T, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return parse(nil), nil
	}
	if err != nil {
		return p.content, err
	}
	if p.from != nil && os.SameFile(p.from, info) && p.from.Size() == info.Size() && p.from.ModTime().Equal(info.ModTime()) {
		return p.content, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return p.content, err
	}
	p.from, p.content = info, parse(data)
	return p.content, nil
}
