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

// found stands for a secret until the end, since a file may have asterisks of its own.
const found = "\x00\uf8ff\x00"

// hideReplaced hides, in a diff, the rest of each removed line that sets what an added line sets to a secret.
func hideReplaced(text string) string {
	if !strings.Contains(text, "\n") || !strings.Contains(text, "+") {
		return text
	}
	lines := diffLines(text)
	var removed []*string
	leads := map[string]bool{}
	for i, line := range lines {
		line = strings.TrimLeft(line, "\r\t") // file.keyvalue indents its forecast.
		if lead, _, isSecret := strings.Cut(line, found); isSecret && strings.HasPrefix(lead, "+") {
			leads[lead[1:]] = true
		} else if strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- ") {
			removed = append(removed, &lines[i])
		}
	}
	for _, lead := range slices.Sorted(maps.Keys(leads)) {
		for _, pattern := range keyPatterns(lead) {
			key := regexp.MustCompile(`(?i)^([\r\t]*-` + pattern)
			for _, line := range removed {
				if kept := key.FindStringSubmatch(*line); kept != nil {
					*line = kept[1] + found + (*line)[len(strings.TrimSuffix(*line, "\n")):]
				}
			}
		}
	}
	return strings.Join(lines, "")
}

// diffLines also parts an old last line that had no line end from a secret that follows it.
func diffLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lead, _, isSecret := strings.Cut(line, found)
		if joint := strings.LastIndex(lead, "+"); isSecret && line[0] == '-' && joint > 0 {
			lines, line = append(lines, line[:joint]), line[joint:]
		}
		lines = append(lines, line)
	}
	return lines
}

// keyPatterns end the group that matches an old line up to its value. They know it by the same start,
// by the word just before the secret, as in JSON, or by the words before the first "=" or ":", as of a URL.
func keyPatterns(lead string) []string {
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool {
			return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		})
	}
	all, start := words(lead), regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimRight(lead, `'"`), ""))
	if len(all) == 0 { // A secret with no key replaces a word with none.
		return []string{start + `)\S+\s*$`}
	}
	patterns := []string{start + `)\S`, `.*?\b` + all[len(all)-1] + `\b['"]?(?:\s*[:=]\s*|\s+|[>(]))\S`}
	if end := strings.IndexAny(lead, "=:"); end > 0 {
		patterns = append(patterns, `\W*`+strings.Join(words(lead[:end]), `\W+`)+`['"]?\s*[:=]\s*)\S`)
	}
	return patterns
}

// hideOldValue hides the old value of a change whose new one holds a secret.
func hideOldValue(change, original *value.Dict) *value.Dict {
	for _, keys := range [][2]string{{"old", "new"}, {"before", "after"}} {
		if current := change.Get(keys[1]); !isTextual(current) || value.Equal(current, original.Get(keys[1])) {
			continue
		}
		if old := change.Get(keys[0]); isTextual(old) && old.TypeName() == "list" {
			change.Set(keys[0], value.StringList(Hidden))
		} else if isTextual(old) {
			change.Set(keys[0], value.String(Hidden))
		}
	}
	return change
}

// isTextual is true of a text, or a list of texts, that is not empty.
func isTextual(v value.Value) bool {
	if list, isList := v.(*value.List); isList {
		return slices.ContainsFunc(value.Items(list), isTextual)
	}
	text, _ := v.(value.String)
	return text != ""
}
