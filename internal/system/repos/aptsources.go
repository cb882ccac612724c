package repos

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
)

const (
	aptMainFile = "/etc/apt/sources.list"
	aptFolder   = "/etc/apt/sources.list.d"
)

// aptSources is all of apt's entries, and the texts of their files.
type aptSources struct {
	entries []*aptEntry
	texts   map[string]string
	// flawed are the files that apt misreads. Their texts are mended, for the next edit to save.
	flawed map[string]bool
}

// readSources also reads extra, a file that may lie elsewhere.
func readSources(h *system.Host, extra string) (*aptSources, error) {
	paths, err := filesIn(h, aptFolder, ".list", ".sources")
	if err != nil {
		return nil, err
	}
	sources := &aptSources{texts: map[string]string{}, flawed: map[string]bool{}}
	for _, path := range slices.Concat([]string{cmp.Or(extra, aptMainFile), aptMainFile}, paths) {
		if _, done := sources.texts[path]; done {
			continue
		}
		text, _, err := files.ReadText(h, path)
		if err != nil {
			return nil, err
		}
		mended, flaws := mend(path, text)
		warnOnce(h, flaws)
		sources.texts[path], sources.flawed[path] = mended, mended != text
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

// replace returns the edit that puts any number of entries in the place of one.
func (s *aptSources) replace(before *aptEntry, after ...*aptEntry) edit {
	text, middle := s.texts[before.file], ""
	head, old, tail := text[:before.start], text[before.start:before.end], text[before.end:]
	if len(after) == 0 && isStanzas(before.file) {
		tail = strings.TrimPrefix(tail, "\n")
	}
	for i, e := range after {
		switch {
		case !isStanzas(before.file):
			middle += e.line() + "\n"
		case i == 0:
			middle = e.stanza(old)
		default:
			middle = endLine(middle) + "\n" + e.stanza(withoutComments(old))
		}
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

func withoutComments(stanza string) string {
	return strings.Join(slices.DeleteFunc(textedit.Lines(stanza), func(line string) bool { return strings.HasPrefix(line, "#") }), "")
}

// warnIfUnread warns of a file that apt passes over in silence because of its name.
func warnIfUnread(h *system.Host, path string) {
	isOdd := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.:", r)
	}
	if name := filepath.Base(path); filepath.Dir(path) == aptFolder && (name[0] == '.' || strings.ContainsFunc(name, isOdd)) {
		h.Log.Warnf("apt does not read %s: use only letters, digits, '_', '-' and '.' in its name, and no '.' at the start", path)
	}
}
