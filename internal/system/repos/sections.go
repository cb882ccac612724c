package repos

import (
	"slices"
	"strings"

	"pinch/internal/textedit"
	"pinch/internal/value"
)

// section is one [name] of an INI file, with the rest of the file around it.
type section struct {
	path, name string
	head, tail string
	// lines start with the heading.
	lines []string
}

func heading(line string) (string, bool) {
	line = strings.TrimSpace(line)
	return strings.Trim(line, "[]"), strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]")
}

func parseSections(path, text string) (sections []*section) {
	offset := 0
	for _, line := range textedit.Lines(text) {
		if name, ok := heading(line); ok {
			sections = append(sections, &section{path: path, name: name, head: text[:offset]})
		}
		if offset += len(line); len(sections) > 0 {
			last := sections[len(sections)-1]
			last.lines, last.tail = append(last.lines, endLine(line)), text[offset:]
		}
	}
	return sections
}

func (s *section) text() string { return s.head + strings.Join(s.lines, "") + s.tail }

func isComment(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") }

// span returns the end of the setting that starts at line i. Indented lines continue it.
func (s *section) span(i int) (key, text string, end int) {
	key, text, isSetting := strings.Cut(s.lines[i], "=")
	if !isSetting || isComment(key) {
		return "", "", i + 1
	}
	text = strings.TrimSpace(text)
	for end = i + 1; end < len(s.lines) && strings.TrimSpace(s.lines[end]) != "" && strings.ContainsAny(s.lines[end][:1], " \t"); end++ {
		text += "\n" + strings.TrimSpace(s.lines[end])
	}
	return strings.TrimSpace(key), text, end
}

func (s *section) settings() *value.Dict {
	settings := value.NewDict()
	var comments []string
	for i := 1; i < len(s.lines); {
		key, text, end := s.span(i)
		if key != "" {
			settings.Set(key, value.String(text))
		} else if comment, ok := strings.CutPrefix(s.lines[i], "#"); ok {
			comments = append(comments, strings.TrimSpace(comment))
		}
		i = end
	}
	if comments != nil {
		settings.Set("comments", value.StringList(comments...))
	}
	return settings
}

// set changes a setting in its place, or adds it after the last one. Empty text removes it.
func (s *section) set(key, equals, text string) {
	var replacement []string
	if text != "" {
		replacement = textedit.Lines(key + equals + strings.ReplaceAll(text, "\n", "\n ") + "\n")
	}
	afterLast := 1
	for i := 1; i < len(s.lines); {
		other, _, end := s.span(i)
		if other == key {
			s.lines = slices.Replace(s.lines, i, end, replacement...)
			return
		}
		if i = end; other != "" {
			afterLast = end
		}
	}
	s.lines = slices.Insert(s.lines, afterLast, replacement...)
}

// setComments replaces the section's comments, and puts them after its settings.
func (s *section) setComments(comments []string) {
	s.lines = slices.DeleteFunc(s.lines, func(line string) bool { return strings.HasPrefix(line, "#") })
	end := len(s.lines)
	for strings.TrimSpace(s.lines[end-1]) == "" {
		end--
	}
	for _, comment := range slices.Backward(comments) {
		s.lines = slices.Insert(s.lines, end, "# "+comment+"\n")
	}
}
