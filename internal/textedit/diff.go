package textedit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pmezard/go-difflib/difflib"
	"github.com/rogpeppe/go-internal/diff"

	"pinch/internal/value"
)

// Diff returns a unified diff with no file names, as Python's difflib writes it.
func Diff(before, after string) string {
	return strings.Join(DiffLines(Lines(before), Lines(after), "", ""), "")
}

// DiffLines returns the lines of a unified diff. Those that come from before
// and after end as they did there.
func DiffLines(before, after []string, fromName, toName string) []string {
	if slices.Equal(before, after) {
		return nil
	}
	out := []string{"--- " + fromName + "\n", "+++ " + toName + "\n"}
	if max(len(before), len(after)) > mostExactLines {
		return append(out, anchoredHunks(before, after)...)
	}
	add := func(sign string, lines []string) {
		for _, line := range lines {
			out = append(out, sign+readable(line))
		}
	}
	for _, hunk := range difflib.NewMatcher(before, after).GetGroupedOpCodes(contextLines) {
		first, last := hunk[0], hunk[len(hunk)-1]
		out = append(out, "@@ -"+span(first.I1, last.I2)+" +"+span(first.J1, last.J2)+" @@\n")
		for _, op := range hunk {
			if op.Tag == 'e' {
				add(" ", before[op.I1:op.I2])
				continue
			}
			add("-", before[op.I1:op.I2])
			add("+", after[op.J1:op.J2])
		}
	}
	return out
}

const contextLines = 3

// mostExactLines is where difflib's algorithm, whose time grows with the square
// of the length, gives way to a quicker one that may pair other lines.
const mostExactLines = 5000

// withoutCommonEnds leaves of the lines that both sides start and end with only a hunk's context.
func withoutCommonEnds(before, after []string) (skipped int, _, _ []string) {
	shorter, head, tail := min(len(before), len(after)), 0, 0
	for head < shorter && before[head] == after[head] {
		head++
	}
	for head+tail < shorter && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	head, tail = max(head-contextLines, 0), max(tail-contextLines, 0)
	return head, before[head : len(before)-tail], after[head : len(after)-tail]
}

func anchoredHunks(before, after []string) (out []string) {
	skipped, before, after := withoutCommonEnds(before, after)
	// Each distinct line goes in as its number, whatever it holds and however it ends.
	numbers, lines := map[string]int{}, []string{}
	numbered := func(side []string) (text []byte) {
		for _, line := range side {
			if _, known := numbers[line]; !known {
				numbers[line], lines = len(lines), append(lines, line)
			}
			text = append(strconv.AppendInt(text, int64(numbers[line]), 10), '\n')
		}
		return text
	}
	const headLines = 3
	for _, line := range Lines(string(diff.Diff("", numbered(before), "", numbered(after))))[headLines:] {
		if n, err := strconv.Atoi(chomp(line[1:])); err == nil {
			out = append(out, line[:1]+readable(lines[n]))
			continue
		}
		var oldStart, oldCount, newStart, newCount int
		_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d,%d @@", &oldStart, &oldCount, &newStart, &newCount) // There is no other kind of line.
		heading := fmt.Sprintf("@@ -%d,%d +%d,%d @@\n", oldStart+skipped, oldCount, newStart+skipped, newCount)
		out = append(out, strings.ReplaceAll(heading, ",1 ", " "))
	}
	return out
}

func span(start, end int) string {
	switch end - start {
	case 0:
		return strconv.Itoa(start) + ",0"
	case 1:
		return strconv.Itoa(end)
	}
	return strconv.Itoa(start+1) + "," + strconv.Itoa(end-start)
}

// readable shows a line that is not UTF-8 as Latin-1.
func readable(line string) string {
	if utf8.ValidString(line) {
		return line
	}
	runes := make([]rune, len(line))
	for i := range len(line) {
		runes[i] = rune(line[i])
	}
	return string(runes)
}

// BinaryChange words a change of which either side is binary, and else returns "".
func BinaryChange(before, after string) string {
	switch was, is := IsBinary(before), IsBinary(after); {
	case was && is:
		return "Replace binary file"
	case was:
		return "Replace binary file with text file"
	case is:
		return "Replace text file with binary file"
	}
	return ""
}

// Cosmetic reports whether a diff only moves lines, or changes what follows one
// of the comment marks, or, with trim, the space around lines.
func Cosmetic(change string, marks []string, trim bool) bool {
	if !strings.HasPrefix(change, "--- ") {
		return false
	}
	sides := map[byte][]string{}
	for _, line := range Lines(change)[2:] {
		text := line[1:]
		for _, mark := range marks {
			text, _, _ = strings.Cut(text, mark)
		}
		if trim {
			text = strings.TrimSpace(text)
		}
		if text != "" {
			sides[line[0]] = append(sides[line[0]], text)
		}
	}
	slices.Sort(sides['-'])
	slices.Sort(sides['+'])
	return slices.Equal(sides['-'], sides['+'])
}

// Report returns the diff of an edit or, if it must not show, whether there is one.
func Report(before, after string, show bool) value.Value {
	if show {
		return value.String(Diff(before, after))
	}
	return value.Bool(before != after)
}
