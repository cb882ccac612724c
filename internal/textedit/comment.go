package textedit

import (
	"strings"

	"pinch/internal/pyre"
)

// Comment is the edit of file.comment and file.uncomment.
type Comment struct {
	Regex string `arg:"regex" doc:"A regular expression for the lines, without the comment mark."`
	Char  string `arg:"char='#'" doc:"The comment mark."`
}

// Apply comments or uncomments the matching lines. It also returns the diff of those lines alone.
func (c *Comment) Apply(text string, comment bool) (edited, diff string, err error) {
	expression := c.Regex
	if !comment {
		expression = pyre.Escape(c.Char) + `\s*(?:` + strings.TrimLeft(c.Regex, "^") + ")"
	}
	pattern, err := pyre.Compile(expression, 0)
	if err != nil {
		return "", "", err
	}
	mark, body := CutMark(text)
	var before, after strings.Builder
	lines := Lines(body)
	for i, line := range lines {
		matches, err := Found(pattern.Match(withoutReturns(line)))
		if err != nil {
			return "", "", err
		}
		if !matches {
			continue
		}
		if lines[i] = c.Char + line; !comment {
			lines[i] = strings.TrimLeft(line, c.Char)
		}
		before.WriteString(line)
		after.WriteString(lines[i])
	}
	return mark + strings.Join(lines, ""), Diff(before.String(), after.String()), nil
}

func withoutReturns(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// Bare returns the expression without flags in front and without anchors.
func (c *Comment) Bare() string {
	bare := c.Regex
	if len(bare) >= 4 && strings.HasPrefix(bare, "(?") && strings.Contains("iLmsux", bare[2:3]) && bare[3] == ')' {
		bare = bare[4:]
	}
	if bare = strings.TrimPrefix(bare, "^"); !strings.HasSuffix(bare, `\$`) {
		bare = strings.TrimSuffix(bare, "$")
	}
	return bare
}

// Find reports whether text has the lines with and without the comment mark,
// as file.comment looks for them or, if not commenting, file.uncomment.
func (c *Comment) Find(text string, commenting bool) (commented, active bool, err error) {
	mark, regex := pyre.Escape(c.Char), strings.TrimLeft(c.Regex, "^")
	withMark, without := mark+"[ \t]*"+regex, "^[ \t]*"+regex
	if commenting {
		withMark, without = mark+"(?:"+c.Bare()+")", `^(?!\s*`+mark+`)\s*(?:`+c.Bare()+")"
	}
	_, text = CutMark(withoutReturns(text))
	if commented, err = Search(withMark, pyre.Multiline, text); err == nil {
		active, err = Search(without, pyre.Multiline, text)
	}
	return commented, active, err
}
