package repos

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

const (
	aptMainFile = "/etc/apt/sources.list"
	aptFolder   = "/etc/apt/sources.list.d"
)

// aptSources is all of apt's entries, and the texts of their files.
type aptSources struct {
	entries []*aptEntry
	texts   map[string]string
}

// readSources also reads extra, a file that may lie elsewhere.
func readSources(h *system.Host, extra string) (*aptSources, error) {
	paths, err := filesIn(h, aptFolder, ".list", ".sources")
	if err != nil {
		return nil, err
	}
	sources := &aptSources{texts: map[string]string{}}
	for _, path := range slices.Concat([]string{cmp.Or(extra, aptMainFile), aptMainFile}, paths) {
		if _, done := sources.texts[path]; done {
			continue
		}
		if sources.texts[path], _, err = files.ReadText(h, path); err != nil {
			return nil, err
		}
		sources.entries = append(sources.entries, parseEntries(path, sources.texts[path])...)
	}
	return sources, nil
}

// find prefers an entry that already says the same, then one that is not commented out.
func (s *aptSources) find(wanted *aptEntry) *aptEntry {
	for _, fits := range []func(*aptEntry) bool{wanted.means, func(e *aptEntry) bool { return !e.disabled }, func(*aptEntry) bool { return true }} {
		if i := slices.IndexFunc(s.entries, func(e *aptEntry) bool { return e.covers(wanted) && fits(e) }); i >= 0 {
			return s.entries[i]
		}
	}
	return nil
}

// replace returns the edit that puts after in the place of before, or with nil takes before out.
func (s *aptSources) replace(before, after *aptEntry) edit {
	text, middle := s.texts[before.file], ""
	head, tail := text[:before.start], text[before.end:]
	switch {
	case after == nil && isStanzas(before.file):
		tail = strings.TrimPrefix(tail, "\n")
	case after == nil:
	case isStanzas(before.file):
		middle = after.stanza(text[before.start:before.end])
	default:
		middle = after.line() + "\n"
	}
	text = head + middle + tail
	return edit{before.file, text, filepath.Dir(before.file) == aptFolder && len(parseEntries(before.file, text)) == 0}
}

func appendEntry(text string, e *aptEntry) edit {
	if text = endLine(text); !isStanzas(e.file) {
		return edit{path: e.file, text: text + e.line() + "\n"}
	}
	if text != "" && !strings.HasSuffix(text, "\n\n") {
		text += "\n"
	}
	return edit{path: e.file, text: text + e.stanza("")}
}
