package process

import (
	"bytes"
	"fmt"
)

// MaxOutput is how much of each stream is kept. The rest is read and counted.
const MaxOutput = 64 << 20

// mostControls bounds the line ends and other control characters among what is
// kept. Indented or escaped in a report, each takes many times its byte.
const mostControls = 4 << 20

type limitedBuffer struct {
	kept     []byte
	controls int
	dropped  int64
}

func (b *limitedBuffer) Write(data []byte) (int, error) {
	room := min(len(data), MaxOutput-len(b.kept))
	for i, c := range data[:room] {
		if c < ' ' {
			b.controls++
		}
		if b.controls > mostControls {
			room = i
			break
		}
	}
	b.kept = append(b.kept, data[:room]...)
	b.dropped += int64(len(data) - room)
	return len(data), nil
}

func (b *limitedBuffer) String() string {
	if b.dropped > 0 {
		return fmt.Sprintf("%s\n[%d more bytes were not kept]", b.kept, b.dropped)
	}
	return string(b.kept)
}

// lineWriter hands on whole lines, and cuts one that has no end in sight.
type lineWriter struct {
	onLine  func(string)
	partial []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	const longest = 4096
	for piece := range bytes.Lines(data) {
		w.partial = append(w.partial, piece...)
		if line, whole := bytes.CutSuffix(w.partial, []byte("\n")); whole || len(line) > longest {
			w.onLine(string(line))
			w.partial = w.partial[:0]
		}
	}
	return len(data), nil
}
