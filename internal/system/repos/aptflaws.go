package repos

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"pinch/internal/system"
	"pinch/internal/textedit"
)

// mend returns a file of sources as its author meant it, and says what keeps apt from reading it so.
func mend(path, text string) (mended string, flaws []string) {
	lines, inFreeText := textedit.Lines(text), false
	for i, marked := range lines {
		line := strings.TrimLeft(marked, "\ufeff")
		if line != marked {
			place := path
			if i > 0 { // Files that were joined.
				place = fmt.Sprintf("%s:%d: this line", path, i+1)
			}
			flaws = append(flaws, place+" starts with a byte order mark, which apt cannot read: remove it")
		}
		continues := inFreeText && !isSpaces(line) && strings.IndexAny(line, " \t") == 0
		if inFreeText = continues || strings.HasPrefix(line, "X-") || strings.HasPrefix(line, "Description:"); inFreeText {
			lines[i] = line
		} else if lines[i] = withPlainSpaces(line); lines[i] != line {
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

// location matches a URI or a path, in which apt takes an odd space as it is meant.
var location = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`cdrom:\[[^\]]*\]\S*|[:\s]/\S*|=/[^\s\]]*`) })

func isOddSpace(r rune) bool { return r > unicode.MaxASCII && unicode.IsSpace(r) }

// aptWords splits where apt does.
func aptWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) && !isOddSpace(r) })
}

func plainSpaces(text string) string {
	for _, r := range text {
		if isOddSpace(r) {
			text = strings.ReplaceAll(text, string(r), " ")
		}
	}
	return text
}

// withPlainSpaces mends what a paste from a web page leaves, except in a comment. It spares
// the midst of a location, unless the line is an entry only without that space.
func withPlainSpaces(line string) string {
	code, _, _ := strings.Cut(line, "#")
	if !strings.ContainsFunc(code, isOddSpace) {
		return line
	}
	spared, done := "", 0
	for _, at := range location().FindAllStringIndex(code, -1) {
		kept := strings.TrimRightFunc(code[at[0]:at[1]], isOddSpace)
		spared, done = spared+plainSpaces(code[done:at[0]])+kept, at[0]+len(kept)
	}
	spared += plainSpaces(code[done:])
	if plain := plainSpaces(code); isWholeEntry(plain) && !isWholeEntry(spared) {
		spared = plain
	}
	return spared + line[len(code):]
}

// isWholeEntry asks for a component, unless the suite is a folder.
func isWholeEntry(line string) bool {
	e := parseLine(line)
	return e != nil && (len(e.components) > 0 || strings.HasSuffix(e.suites[0], "/"))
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
