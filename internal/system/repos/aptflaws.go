package repos

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"pinch/internal/system"
	"pinch/internal/textedit"
)

// mend returns a file of sources as its author meant it, and says what keeps apt from reading it so.
func mend(path, text string) (mended string, flaws []string) {
	lines := textedit.Lines(text)
	for i, line := range lines {
		mark, line := textedit.CutMark(line)
		if lines[i] = line; mark != "" {
			place := path
			if i > 0 { // Files that were joined.
				place = fmt.Sprintf("%s:%d: this line", path, i+1)
			}
			flaws = append(flaws, place+" starts with a byte order mark, which apt cannot read: remove it")
		}
		if isSpaces(line) && strings.Trim(line, " \t\r\n\f\v") != "" {
			flaws = append(flaws, fmt.Sprintf("%s:%d: this line has a no-break space or the like, which apt reads as text: remove it", path, i+1))
			lines[i] = " " + line[len(strings.TrimRight(line, "\r\n")):]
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

type warnings struct{ sync.Map }

// warnOnce is for what every state of a run would find again.
func warnOnce(h *system.Host, flaws []string) {
	for _, flaw := range flaws {
		if _, given := system.Shared(h, func() *warnings { return &warnings{} }).LoadOrStore(flaw, true); !given {
			h.Log.Warnf("%s", flaw)
		}
	}
}
