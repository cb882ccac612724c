package textedit

import (
	"cmp"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// PathFilter is an argument such as exclude_pat: globs, and regular expressions marked "E@".
type PathFilter struct {
	globs       []string
	expressions []*pyre.Regexp
	// Err is the first failure of a match, after which no answer can be trusted.
	Err error
}

// Unpack reads one pattern or a list.
func (f *PathFilter) Unpack(v value.Value) error {
	if !value.Truth(v) {
		return nil
	}
	for _, text := range value.Strings(v) {
		expression, isExpression := strings.CutPrefix(text, "E@")
		if !isExpression {
			f.globs = append(f.globs, text)
			continue
		}
		pattern, err := pyre.Compile(expression, 0)
		if err != nil {
			return err
		}
		f.expressions = append(f.expressions, pattern)
	}
	return nil
}

// Matches reports whether any pattern matches a path.
func (f *PathFilter) Matches(path string) bool {
	for _, pattern := range f.globs {
		if glob.Match(pattern, path) {
			return true
		}
	}
	for _, pattern := range f.expressions {
		found, err := Found(pattern.Search(path))
		if f.Err = cmp.Or(f.Err, err); found {
			return true
		}
	}
	return false
}

// Selects reports whether a path is included, as all are by default, and not excluded.
func Selects(path string, include, exclude *PathFilter) bool {
	return (include.globs == nil && include.expressions == nil || include.Matches(path)) && !exclude.Matches(path)
}
