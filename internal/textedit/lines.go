// Package textedit holds the edits of text files, as pure functions from text
// to text. An edit keeps every byte that it does not concern: the encoding,
// the line ends, and a missing last newline.
package textedit

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Lines splits text after each "\n".
func Lines(text string) []string {
	if text == "" {
		return nil
	}
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// SplitLines splits text at every line boundary that Python knows, and drops the boundaries.
func SplitLines(text string) []string { return SplitLinesKeeping(text, false) }

// SplitLinesKeeping is SplitLines, and with ends leaves each line its end.
func SplitLinesKeeping(text string, ends bool) (lines []string) {
	for text != "" {
		end := strings.IndexFunc(text, isLineBreak)
		if end < 0 {
			return append(lines, text)
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			size++
		}
		if ends {
			end, size = end+size, 0
		}
		lines, text = append(lines, text[:end]), text[end+size:]
	}
	return lines
}

// CountLineEnds counts those at which SplitLines splits.
func CountLineEnds(text string) (n int) {
	for _, r := range text {
		if isLineBreak(r) {
			n++
		}
	}
	return n - strings.Count(text, "\r\n")
}

func isLineBreak(r rune) bool {
	return r >= '\n' && r <= '\r' || r >= 0x1c && r <= 0x1e || r == 0x85 || r == 0x2028 || r == 0x2029
}

// chomp returns a line without its end.
func chomp(line string) string { return strings.TrimRight(line, "\r\n") }

// LineEnd returns how the first line of text ends, and "\n" if it does not.
func LineEnd(text string) string {
	if first, _, ended := strings.Cut(text, "\n"); ended && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// terminated returns text with its last line ended.
func terminated(text, end string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + end
}

const byteOrderMark = "\ufeff"

// CutMark splits off a byte order mark, which must stay first and is no part of a line.
func CutMark(text string) (mark, rest string) {
	rest = strings.TrimPrefix(text, byteOrderMark)
	return text[:len(text)-len(rest)], rest
}

// SniffLength is how much of a file IsBinary needs.
const SniffLength = 512

// IsBinary guesses from its start whether a file is not text: it has a zero
// byte, or more than three in ten of its bytes are not printable.
func IsBinary(text string) bool {
	head := text[:min(len(text), SniffLength)]
	if strings.IndexByte(head, 0) >= 0 {
		return true
	}
	whole := head
	for i := 1; i < utf8.UTFMax && i <= len(head); i++ {
		if cut := head[len(head)-i:]; utf8.RuneStart(cut[0]) && !utf8.FullRuneInString(cut) {
			whole = head[:len(head)-i]
		}
	}
	isUTF8, odd := utf8.ValidString(whole), 0
	for _, b := range []byte(head) {
		if b >= utf8.RuneSelf && !isUTF8 || b == 0x7f || b < ' ' && !strings.ContainsRune("\n\r\t\f\b", rune(b)) {
			odd++
		}
	}
	return odd*10 > len(head)*3
}
