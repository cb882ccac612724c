package file

import (
	"regexp"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/value"
)

// pathFilter is a list of globs, and of regular expressions marked "E@".
type pathFilter struct {
	tests []func(path string) bool
}

func (f *pathFilter) Unpack(v value.Value) error {
	if !value.Truth(v) {
		return nil
	}
	for _, text := range value.Strings(v) {
		expression, isExpression := strings.CutPrefix(text, "E@")
		if !isExpression {
			f.tests = append(f.tests, func(path string) bool { return glob.Match(text, path) })
			continue
		}
		pattern, err := regexp.Compile(expression)
		if err != nil {
			return err
		}
		f.tests = append(f.tests, pattern.MatchString)
	}
	return nil
}

func (f pathFilter) matches(path string) bool {
	return slices.ContainsFunc(f.tests, func(test func(string) bool) bool { return test(path) })
}
