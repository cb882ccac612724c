package textedit

import (
	"pinch/internal/limit"
	"pinch/internal/pyre"
)

// Search reports whether a regular expression matches anywhere in text.
func Search(expression string, flags pyre.Flags, text string) (bool, error) {
	return SearchWithin(limit.Default(), expression, flags, text)
}

// SearchWithin is Search with the configuration's time-out.
func SearchWithin(limits *limit.Set, expression string, flags pyre.Flags, text string) (bool, error) {
	pattern, err := pyre.CompileWithin(limits, expression, flags)
	if err != nil {
		return false, err
	}
	return Found(pattern.Search(text))
}

// Found turns the results of a search or a match into whether there is one.
func Found(match *pyre.Match, err error) (bool, error) { return match != nil, err }

// NoPlaceError says that the text lacks the line at which an edit belongs.
type NoPlaceError string

func (e NoPlaceError) Error() string { return string(e) }

// UnclearError says that the text has lines which leave the place of an edit in doubt.
type UnclearError string

func (e UnclearError) Error() string { return string(e) }
