// Package diag gives every error a place: the file and line that the user
// wrote, an excerpt, and the imports that led there.
package diag

import (
	"fmt"
	"math"
	"sort"
	"strings"
	"unicode/utf8"
)

// Source is a text that errors can point into.
type Source struct {
	// Name is how the user knows it: usually the path on disk.
	Name string
	Text string
	// Origins is set when a template produced Text. Its spans are in order.
	Origins []Span
}

// Span says where the text from its start up to the next span came from. A
// large tree has a hundred thousand, so it is packed.
type Span struct {
	from  *Source
	start int32
	// offset is in from. It is complemented for computed text.
	offset int32
}

// Copied is the Span of text that was copied from a place, so that offsets within it carry over.
func Copied(start int, from Pos) Span { return Span{from.Source, packed(start), packed(from.Offset)} }

// Computed is the Span of text that the expression at a place gave.
func Computed(start int, by Pos) Span { return Span{by.Source, packed(start), ^packed(by.Offset)} }

func packed(offset int) int32 { return int32(min(offset, math.MaxInt32)) }

// Pos is a byte offset in a source. Lines are counted only when it is shown.
// The zero Pos is "nowhere".
type Pos struct {
	Source *Source
	Offset int
}

// At returns the position of a byte offset.
func (s *Source) At(offset int) Pos { return Pos{s, max(0, min(offset, len(s.Text)))} }

// AtLine returns the position of a line and a column in characters, both from 1.
func (s *Source) AtLine(line, column int) Pos {
	offset := 0
	for ; line > 1; line-- {
		end := strings.IndexByte(s.Text[offset:], '\n')
		if end < 0 {
			break
		}
		offset += end + 1
	}
	for ; column > 1 && offset < len(s.Text) && s.Text[offset] != '\n'; column-- {
		_, size := utf8.DecodeRuneInString(s.Text[offset:])
		offset += size
	}
	return Pos{s, offset}
}

// Written follows a position in rendered text back to what the user wrote.
func (p Pos) Written() Pos {
	for p.Source != nil && len(p.Source.Origins) > 0 {
		spans := p.Source.Origins
		after := sort.Search(len(spans), func(i int) bool { return int(spans[i].start) > p.Offset })
		span := spans[max(after-1, 0)]
		if span.offset < 0 {
			p = Pos{span.from, int(^span.offset)}
			continue
		}
		p = span.from.At(int(span.offset) + p.Offset - int(span.start))
	}
	return p
}

// LineColumn returns the line and the column in characters, both from 1.
func (p Pos) LineColumn() (line, column int) {
	before := p.Source.Text[:p.Offset]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[p.lineStart():]) + 1
}

// String returns "file:line:column" for what the user wrote, or "" for nowhere.
func (p Pos) String() string {
	if p = p.Written(); p.Source == nil {
		return ""
	}
	line, column := p.LineColumn()
	return fmt.Sprintf("%s:%d:%d", p.Source.Name, line, column)
}

func (p Pos) lineStart() int { return strings.LastIndexByte(p.Source.Text[:p.Offset], '\n') + 1 }

func (p Pos) lineText() string {
	text, _, _ := strings.Cut(p.Source.Text[p.lineStart():], "\n")
	return strings.TrimSuffix(text, "\r")
}

// Locator finds where a part of some rendered data was written. The path is
// the dict keys and list indexes that lead to it; a path that leads nowhere
// gives the nearest enclosing part. Only errors and warnings ask, so a clean
// run never pays for positions.
type Locator interface {
	Locate(path ...string) Pos
}
