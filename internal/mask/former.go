package mask

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"pinch/internal/value"
)

// What a secret replaces was a secret too, and nothing but its place tells so.

// Diff hides the text of every line of a diff, and keeps its shape.
func Diff(diff string) string {
	var hidden strings.Builder
	inHunk := false
	for line := range strings.Lines(diff) {
		if inHunk = inHunk || strings.HasPrefix(line, "@@"); inHunk && strings.ContainsAny(line[:1], "+- ") {
			line = line[:1] + Hidden + "\n"
		}
		hidden.WriteString(line)
	}
	return hidden.String()
}

// hideReplaced hides, in a diff, the rest of each removed line that sets what an added line sets to a secret.
func hideReplaced(text string) string {
	if !strings.Contains(text, Hidden) || !strings.Contains(text, "\n") || !strings.Contains(text, "+") {
		return text
	}
	lines := strings.Split(text, "\n")
	var removed []*string
	leads := map[string]bool{}
	for i, line := range lines {
		line = strings.TrimLeft(line, "\r\t") // file.keyvalue indents its forecast.
		if lead, _, found := strings.Cut(line, Hidden); found && strings.HasPrefix(lead, "+") {
			leads[lead[1:]] = true
		} else if strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- ") {
			removed = append(removed, &lines[i])
		}
	}
	for _, lead := range slices.Sorted(maps.Keys(leads)) {
		for _, pattern := range keyPatterns(lead) {
			if hideAfter(pattern, removed) {
				break
			}
		}
	}
	return strings.Join(lines, "\n")
}

// keyPatterns match an old line up to its value, the surest first: by the word
// just before the secret, as in JSON, or else by the line's first, as before a URL.
func keyPatterns(lead string) []string {
	const start, separator = `^[\r\t]*-`, `\b['"]?\s*[:=]?\s*`
	words := strings.FieldsFunc(lead, func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if len(words) == 0 {
		return []string{start + regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimRight(lead, `'"`), ""))}
	}
	return []string{start + `.*?\b` + words[len(words)-1] + separator, start + `\W*` + words[0] + separator}
}

func hideAfter(pattern string, lines []*string) (found bool) {
	if len(lines) == 0 {
		return false
	}
	key := regexp.MustCompile(pattern)
	for _, line := range lines {
		if kept := key.FindString(*line); kept != "" {
			*line, found = kept+Hidden, true
		}
	}
	return found
}

// hideOldValue hides the old value of a change whose new one holds a secret.
func hideOldValue(change *value.Dict) *value.Dict {
	for _, keys := range [][2]string{{"old", "new"}, {"before", "after"}} {
		old, isText := change.Get(keys[0]).(value.String)
		if current, _ := change.Get(keys[1]).(value.String); isText && old != "" && strings.Contains(string(current), Hidden) {
			change.Set(keys[0], value.String(Hidden))
		}
	}
	return change
}
