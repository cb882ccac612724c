package textedit

import (
	"errors"
	"strings"

	"pinch/internal/call"
	"pinch/internal/limit"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// Replace is the edit of file.replace.
type Replace struct {
	Pattern         string       `arg:"pattern" doc:"A Python regular expression."`
	Repl            value.Value  `arg:"repl" doc:"What replaces each match. \\1 and \\g<name> stand for groups."`
	Count           int          `arg:"count=0" doc:"Replace at most this many matches; 0 is all."`
	Flags           pyre.Flags   `arg:"flags=8" doc:"The expression's flags, as a number or a list of names. 8 is MULTILINE."`
	_               call.Ignored `arg:"bufsize=1"`
	Append          bool         `arg:"append_if_not_found=False" doc:"With no match, add a line at the end."`
	Prepend         bool         `arg:"prepend_if_not_found=False" doc:"With no match, add a line at the start."`
	NotFoundContent *string      `arg:"not_found_content=None" doc:"The line to add, if not repl."`
}

// Apply returns the edited text. With literal, a backslash in Repl is just that.
func (r *Replace) Apply(limits *limit.Set, text string, literal bool) (string, error) {
	if r.Append && r.Prepend {
		return "", errors.New("only one of append_if_not_found and prepend_if_not_found is permitted")
	}
	pattern, err := pyre.CompileWithin(limits, r.Pattern, r.Flags|pyre.ASCII)
	if err != nil {
		return "", err
	}
	mark, body := CutMark(text)
	if strings.Contains(r.Pattern, byteOrderMark) || strings.Contains(strings.ToLower(r.Pattern), `\xef`) {
		mark, body = "", text
	}
	template := value.Str(r.Repl)
	if literal {
		template = strings.ReplaceAll(template, `\`, `\\`)
	}
	edited, matches, err := pattern.Sub(template, body, r.Count)
	if err != nil || matches > 0 || !r.Append && !r.Prepend {
		return mark + edited, err
	}
	spellings := r.newLine(template)
	for _, line := range spellings {
		if present, err := Search("^"+pyre.Escape(line)+`\r?$`, r.Flags|pyre.Multiline, body); present || err != nil {
			return text, err
		}
	}
	if r.Prepend {
		return mark + spellings[0] + "\n" + body, nil
	}
	return mark + terminated(body, "\n") + spellings[0] + "\n", nil
}

// newLine returns the line to add, and then any other spelling that counts as
// it. Escapes are expanded as in a replacement, so that the next run, which
// may match the line, leaves it alone.
func (r *Replace) newLine(template string) []string {
	if r.NotFoundContent != nil {
		return []string{*r.NotFoundContent}
	}
	written := value.Str(r.Repl)
	if empty, err := pyre.Compile("", 0); err == nil && !strings.Contains(written, `\g<`) {
		if expanded, _, err := empty.Sub(template, "", 1); err == nil && expanded != written {
			return []string{expanded, written}
		}
	}
	return []string{written}
}
