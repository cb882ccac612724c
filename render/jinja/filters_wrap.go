package jinja

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"pinch/internal/textedit"
	"pinch/internal/value"
)

type wordwrapArgs struct {
	Width          int     `arg:"width=79" doc:"The longest line."`
	BreakLongWords bool    `arg:"break_long_words=True" doc:"Split a word that is longer than a line."`
	Separator      *string `arg:"wrapstring=None" doc:"What goes between lines, in place of a newline."`
	BreakOnHyphens bool    `arg:"break_on_hyphens=True" doc:"A line may end after a hyphen."`
}

func wordwrapFilter(_ *State, v value.Value, a *wordwrapArgs) (value.Value, error) {
	text, err := AsText(v)
	if err != nil {
		return nil, err
	}
	if a.Width <= 0 && text != "" {
		return nil, errors.New("wordwrap needs a width above 0")
	}
	separator := "\n"
	if a.Separator != nil {
		separator = *a.Separator
	}
	var lines []string
	for _, paragraph := range textedit.SplitLines(text) {
		wrapped := a.wrap(a.chunks([]rune(paragraph)))
		if len(wrapped) == 0 {
			wrapped = []string{""}
		}
		lines = append(lines, wrapped...)
	}
	if err := checkText(len(lines), len(separator)); err != nil {
		return nil, err
	}
	return value.String(strings.Join(lines, separator)), nil
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' }

// chunks splits a line wherever it may be broken.
func (a *wordwrapArgs) chunks(line []rune) (chunks [][]rune) {
	start := 0
	for i := 1; i <= len(line); i++ {
		if i == len(line) || isBlank(line[i]) != isBlank(line[i-1]) || a.BreakOnHyphens && breaksAtHyphen(line, i) {
			chunks, start = append(chunks, line[start:i]), i
		}
	}
	return chunks
}

// breaksAtHyphen allows a break after the hyphen of a compound word, and on
// both sides of a dash that is typed as several hyphens.
func breaksAtHyphen(line []rune, i int) bool {
	at := func(j int) rune {
		if j < 0 || j >= len(line) {
			return ' '
		}
		return line[j]
	}
	letter := func(j int) bool { return isWordRune(at(j)) && !unicode.IsDigit(at(j)) }
	if at(i-1) == '-' && letter(i-2) && (letter(i-3) || at(i-3) == '-' && letter(i-4)) &&
		letter(i) && (letter(i+1) || at(i+1) == '-' && letter(i+2)) {
		return true
	}
	if (at(i-1) == '-') == (at(i) == '-') {
		return false
	}
	start, end := i, i
	for at(start-1) == '-' {
		start--
	}
	for at(end) == '-' {
		end++
	}
	return end-start >= 2 && isWordRune(at(end)) && (isWordRune(at(start-1)) || strings.ContainsRune(`!"'&.,?`, at(start-1)))
}

func (a *wordwrapArgs) wrap(chunks [][]rune) (lines []string) {
	blank := func(chunk []rune) bool { return all(string(chunk), isSpace) }
	for len(chunks) > 0 {
		if len(lines) > 0 && blank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line [][]rune
		room := a.Width
		for ; len(chunks) > 0 && len(chunks[0]) <= room; chunks = chunks[1:] {
			line, room = append(line, chunks[0]), room-len(chunks[0])
		}
		if len(chunks) > 0 && len(chunks[0]) > a.Width {
			if a.BreakLongWords {
				cut := a.cutPoint(chunks[0][:room])
				line, chunks[0] = append(line, chunks[0][:cut]), chunks[0][cut:]
			} else if len(line) == 0 {
				line, chunks = append(line, chunks[0]), chunks[1:]
			}
		}
		if len(line) > 0 && blank(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

// cutPoint says how much to keep of the part of a long word that fits.
func (a *wordwrapArgs) cutPoint(fitting []rune) int {
	for i := len(fitting) - 1; i > 0 && a.BreakOnHyphens; i-- {
		if fitting[i] == '-' && strings.Trim(string(fitting[:i]), "-") != "" {
			return i + 1
		}
	}
	return len(fitting)
}
