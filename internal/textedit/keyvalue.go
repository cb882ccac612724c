package textedit

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/value"
)

// KeyValue is the edit of file.keyvalue.
type KeyValue struct {
	Separator       string  `arg:"separator='='" doc:"What lies between a key and its value."`
	Append          bool    `arg:"append_if_not_found=False" doc:"Add a missing key at the end."`
	Prepend         bool    `arg:"prepend_if_not_found=False" doc:"Add a missing key at the start."`
	Count           int     `arg:"count=1" doc:"How many lines each key may have; the rest are removed. -1 is any number."`
	Uncomment       *string `arg:"uncomment=None" doc:"Characters to ignore, and remove, in front of a key."`
	KeyIgnoreCase   bool    `arg:"key_ignore_case=False" doc:"Match keys in any case."`
	ValueIgnoreCase bool    `arg:"value_ignore_case=False" doc:"Accept a value in any case."`
	Prune           bool    `arg:"prune=False" doc:"Remove every line that starts with none of the keys."`
}

// KeyValueResult is the outcome of a KeyValue.
type KeyValueResult struct {
	Text string
	// Diff has Salt's own format for this edit.
	Diff             []string
	Changed, Deleted int
}

type setting struct {
	key   string
	value value.Value
	// left counts the lines that the key may still have.
	left int
}

// Apply gives each key of pairs its value.
func (k *KeyValue) Apply(text string, pairs *value.Dict) KeyValueResult {
	var settings []*setting
	for key, v := range pairs.All() {
		settings = append(settings, &setting{value.Str(key), v, k.Count})
	}
	mark, body := CutMark(text)
	var r KeyValueResult
	var out strings.Builder
	var pruned []string
	for line := range strings.Lines(body) {
		bare := strings.TrimLeft(line, *cmp.Or(k.Uncomment, new(spaces)))
		key, _, separated := strings.Cut(bare, k.Separator)
		if k.Prune && !slices.ContainsFunc(settings, func(s *setting) bool { return k.sameKey(bare[:min(len(bare), len(s.key))], s.key) }) {
			pruned = append(pruned, "- "+line)
			continue
		}
		if i := slices.IndexFunc(settings, func(s *setting) bool { return k.sameKey(key, s.key) }); separated && i >= 0 {
			line = k.settle(&r, settings[i], line, bare)
		}
		out.WriteString(line)
	}
	r.Text = mark + k.addMissing(&r, settings, out.String(), LineEnd(body))
	for _, line := range pruned {
		r.Diff = slices.Insert(r.Diff, min(1, len(r.Diff)), line)
	}
	r.Deleted = len(pruned)
	return r
}

func (k *KeyValue) sameKey(a, b string) bool {
	return a == b || k.KeyIgnoreCase && strings.EqualFold(a, b)
}

// settle returns what becomes of a line that has a setting's key.
func (k *KeyValue) settle(r *KeyValueResult, s *setting, line, bare string) string {
	key, have, _ := strings.Cut(bare, k.Separator)
	have, want := strings.TrimSpace(have), strings.TrimSpace(value.Str(s.value))
	right := have == want || k.ValueIgnoreCase && strings.EqualFold(have, want)
	left, commented := s.left, bare != line
	if left > 0 {
		s.left--
	}
	if commented && left <= 0 || !commented && right && left != 0 {
		return line
	}
	r.Changed++
	r.Diff = append(r.Diff, "- "+line)
	if left == 0 {
		return ""
	}
	edited := key + k.Separator + value.Str(s.value)
	if _, isText := s.value.(value.String); isText {
		r.Diff = append(r.Diff, "+ "+edited+"\n")
	} else {
		r.Diff = append(r.Diff, "+ "+strings.TrimRight(edited, spaces)+" (from "+value.TypeName(s.value)+" type)\n")
	}
	return edited + line[len(chomp(line)):]
}

func (k *KeyValue) addMissing(r *KeyValueResult, settings []*setting, text, end string) string {
	var lines, diff []string
	for _, s := range settings {
		if s.left > 0 {
			line := s.key + k.Separator + value.Str(s.value)
			lines, diff = append(lines, line+end), append(diff, "+ "+line+"\n")
		}
	}
	switch {
	case lines == nil || !k.Append && !k.Prepend:
		return text
	case k.Append:
		text = terminated(text, end) + strings.Join(lines, "")
		r.Diff = slices.Concat(r.Diff, []string{"- <EOF>\n"}, diff, []string{"+ <EOF>\n"})
	default:
		slices.Reverse(lines)
		slices.Reverse(diff)
		text = strings.Join(lines, "") + text
		r.Diff = slices.Concat([]string{"  <SOF>\n"}, diff, r.Diff)
	}
	r.Changed += len(lines)
	return text
}
