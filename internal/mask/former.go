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
	lines := strings.Split(text, "\n")
	var removed []*string
	leads := map[string]bool{}
	for i, line := range lines {
		line = strings.TrimLeft(line, "\r\t") // file.keyvalue indents its forecast.
		if lead, _, isSecret := strings.Cut(line, found); isSecret && strings.HasPrefix(lead, "+") {
			leads[lead[1:]] = true
		} else if strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- ") {
			if line == lines[i] {
				lines[i] = hideJoined(line)
			}
			removed = append(removed, &lines[i])
		}
	}
	for _, lead := range slices.Sorted(maps.Keys(leads)) {
		for _, pattern := range keyPatterns(lead) {
			key := regexp.MustCompile(`^([\r\t]*-` + pattern)
			for _, line := range removed {
				if kept := key.FindStringSubmatch(*line); kept != nil {
					*line = kept[1] + found
				}
			}
		}
	}
	return strings.Join(lines, "\n")
}

// hideJoined is for an old last line with no line end, which the added line follows at once and starts alike.
func hideJoined(line string) string {
	before, after, isSecret := strings.Cut(line, found)
	for joint := 1; isSecret && joint < len(before); joint++ {
		lead := before[joint+1:]
		if before[joint] == '+' && strings.HasPrefix(before[1:joint], lead) && (lead != "" || after == "") {
			return "-" + lead + found + before[joint:] + found + after
		}
	}
	return line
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
	patterns := []string{`.*?\b` + all[len(all)-1] + `\b['"]?(?:\s*[:=]\s*|\s+|[>(]))\S`}
	if lead != all[0] { // A lone word also starts other words.
		patterns = append(patterns, start+`)\S`)
	}
	if end := strings.IndexAny(lead, "=:"); end > 0 {
		patterns = append(patterns, `(?i)\W*`+strings.Join(words(lead[:end]), `\W+`)+`['"]?\s*[:=]\s*)\S`)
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
