package mask

import (
	"slices"
	"strings"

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

// hideReplaced hides, in a diff, the rest of a removed line that starts as an added one does up to its secret.
func hideReplaced(text string) string {
	if !strings.Contains(text, Hidden) || !strings.Contains(text, "\n@@ ") {
		return text
	}
	lines := strings.Split(text, "\n")
	var removed []int
	for i, line := range lines {
		switch lead, _, found := strings.Cut(line, Hidden); {
		case strings.HasPrefix(line, "-"):
			removed = append(removed, i)
		case strings.HasPrefix(line, "+") && found:
			removed = slices.DeleteFunc(removed, func(old int) bool {
				start := "-" + strings.TrimRight(lead[1:], `'"`)
				replaced := strings.HasPrefix(lines[old], start)
				if replaced {
					lines[old] = start + Hidden
				}
				return replaced
			})
		case strings.HasPrefix(line, " "), strings.HasPrefix(line, "@@"):
			removed = nil
		}
	}
	return strings.Join(lines, "\n")
}

// hideOldValue hides the old value of a change whose new one is a secret.
func hideOldValue(change *value.Dict) *value.Dict {
	for _, keys := range [][2]string{{"old", "new"}, {"before", "after"}} {
		old, isText := change.Get(keys[0]).(value.String)
		if isText && old != "" && change.Get(keys[1]) == value.Value(value.String(Hidden)) {
			change.Set(keys[0], value.String(Hidden))
		}
	}
	return change
}
