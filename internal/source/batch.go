package source

import (
	"pinch/internal/minion"
)

// Batch gets sources for another program to read, and discards the downloads afterwards.
type Batch struct {
	Context *minion.Context
	// Insecure accepts any certificate.
	Insecure bool

	fetched []*File
}

// Path gets a source, and returns where it is on this host.
func (b *Batch) Path(url string) (string, error) {
	file, err := Get(b.Context, Spec{URL: url, Insecure: b.Insecure})
	if err != nil {
		return "", err
	}
	b.fetched = append(b.fetched, file)
	return file.Path(b.Context)
}

// Discard removes what Path downloaded.
func (b *Batch) Discard() {
	for _, file := range b.fetched {
		file.Discard(b.Context)
	}
}
