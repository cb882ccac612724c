package textedit

import (
	"slices"
	"strings"

	"pinch/internal/pyre"
)

const spaces = " \t\r\n\f\v"

// HasLines reports whether whole lines of text spell chunk, whatever the space between the words.
func HasLines(text, chunk string) bool {
	_, text = CutMark(text)
	var want []string
	for line := range strings.Lines(chunk) {
		want = append(want, wordsOf(line)...)
	}
	for more := true; more; _, text, more = strings.Cut(text, "\n") {
		first, _, _ := strings.Cut(text, "\n")
		if blank := strings.Trim(first, spaces) == ""; blank == (len(want) == 0) && startsWithWords(text, want) {
			return true
		}
	}
	return false
}

func startsWithWords(text string, words []string) bool {
	for _, word := range words {
		var ok bool
		if text, ok = strings.CutPrefix(strings.TrimLeft(text, spaces), word); !ok {
			return false
		}
	}
	rest, _, _ := strings.Cut(text, "\n")
	return strings.Trim(rest, spaces) == ""
}

// wordsOf splits a line at spaces. As in Salt, quotes hold a word together only
// if they are double ones, in a line that also has a single one.
func wordsOf(line string) (words []string) {
	quoting := strings.Contains(line, "'")
	for line = strings.TrimLeft(line, spaces); line != ""; line = strings.TrimLeft(line, spaces) {
		end := strings.IndexAny(line+" ", spaces)
		if closing := strings.IndexByte(line[1:], '"'); quoting && line[0] == '"' && closing >= 0 {
			end = closing + 2
		}
		words, line = append(words, line[:end]), line[end:]
	}
	return words
}

// HasPattern reports whether text holds chunk, as it is written or read as a regular expression.
func HasPattern(text, chunk string) bool {
	if !strings.Contains(chunk, "\r") { // Append gives it the line ends of text.
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if strings.Contains(text, chunk) {
		return true
	}
	found, _ := Search(chunk, pyre.Multiline, text) // What is no valid expression is plain text.
	return found
}

// MissingLines returns the lines of the chunks that text does not have.
func MissingLines(text string, chunks []string, has func(text, chunk string) bool) (lines []string) {
	for _, chunk := range chunks {
		if !has(text, chunk) {
			lines = append(lines, SplitLines(chunk)...)
		}
	}
	return lines
}

// StartsWithLines reports whether these are the first lines of text.
func StartsWithLines(text string, lines []string) bool {
	_, text = CutMark(text)
	have := SplitLines(text)
	return slices.Equal(have[:min(len(have), len(lines))], lines)
}

// JoinLines ends each line with "\n".
func JoinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// Append adds lines at the end.
func Append(text string, lines []string) string {
	if len(lines) == 0 {
		return text
	}
	mark, body := CutMark(text)
	return mark + terminated(body, LineEnd(body)) + endedLike(body, lines)
}

// Prepend adds lines at the start.
func Prepend(text string, lines []string) string {
	mark, body := CutMark(text)
	return mark + endedLike(body, lines) + body
}

// endedLike ends each line as the first one of text ends.
func endedLike(text string, lines []string) string {
	if LineEnd(text) == "\n" {
		return JoinLines(lines)
	}
	return strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(JoinLines(lines))
}
