package repos

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"pinch/internal/system"
	"pinch/internal/textedit"
)

// mend returns a file of sources as its author meant it, and says what keeps apt from reading it so.
func mend(path, text string) (mended string, flaws []string) {
	lines := textedit.Lines(text)
	for i, marked := range lines {
		line := strings.TrimLeft(marked, "\ufeff")
		if line != marked {
			place := path
			if i > 0 { // Files that were joined.
				place = fmt.Sprintf("%s:%d: this line", path, i+1)
			}
			flaws = append(flaws, place+" starts with a byte order mark, which apt cannot read: remove it")
		}
		if lines[i] = withPlainSpaces(line); lines[i] != line {
			flaws = append(flaws, fmt.Sprintf("%s:%d: this line has a no-break space or the like, which apt reads as text: remove it", path, i+1))
		}
	}
	text = strings.Join(lines, "")
	if !isStanzas(path) {
		return text, flaws
	}
	entries, done := parseEntries(path, text), 0
	for i := 1; i < len(entries); i++ {
		end := entries[i-1].end
		gap := textedit.Lines(text[end:entries[i].start])
		if slices.ContainsFunc(gap, isEmpty) {
			continue
		}
		line := strings.Count(text[:end], "\n") + 1
		flaws = append(flaws, fmt.Sprintf("%s:%d: this line has spaces, so apt reads the stanzas around it as one: make it empty", path, line))
		empty := "\n"
		if strings.HasSuffix(gap[0], "\r\n") {
			empty = "\r\n"
		}
		mended, done = mended+text[done:end]+gap[0]+empty, end+len(gap[0])
	}
	return mended + text[done:], flaws
}

// withPlainSpaces mends what a paste from a web page leaves, except in a comment, a field of free text, or the midst of a path.
func withPlainSpaces(line string) string {
	if strings.HasPrefix(line, "X-") || strings.HasPrefix(line, "Description:") {
		return line
	}
	code, _, _ := strings.Cut(line, "#")
	words := strings.SplitAfter(code, " ")
	for i, word := range words {
		path := strings.TrimRightFunc(word, unicode.IsSpace)
		if !strings.HasPrefix(path, "file:") && !strings.HasPrefix(path, "/") && !strings.Contains(path, "=/") {
			path = ""
		}
		rest := word[len(path):]
		for _, r := range rest {
			if r > unicode.MaxASCII && unicode.IsSpace(r) {
				rest = strings.ReplaceAll(rest, string(r), " ")
			}
		}
		words[i] = path + rest
	}
	return strings.Join(words, "") + line[len(code):]
}

type warnings struct{ sync.Map }

// warnOnce is for what every state of a run would find again.
func warnOnce(h *system.Host, flaws []string) {
	for _, flaw := range flaws {
		if _, given := system.Shared(h, func() *warnings { return &warnings{} }).LoadOrStore(flaw, true); !given {
			h.Log.Warnf("%s", flaw)
		}
	}
}
