package yaml

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

func (e *emitter) isPrintable(r rune) bool {
	if r < utf8.RuneSelf || e.ASCII {
		return r == '\n' || r >= ' ' && r <= '~'
	}
	return r >= 0xa0 && r <= 0xfffd && r != 0xfeff
}

// readsAsText reports whether any YAML 1.1 reader takes this for text without quotes.
func readsAsText(text string) bool {
	if isTimestamp(text) {
		return false
	}
	digits := strings.TrimLeft(text, "+-")
	emptyNumber := len(digits) > 2 && len(text)-len(digits) < 2 && (digits[:2] == "0x" || digits[:2] == "0b") && madeOf(digits[2:], "_")
	return text != "<<" && text != "=" && !emptyNumber && tagOf(Resolve(text)) == "str"
}

// canBePlain reports whether text that has no line break or special character needs no quotes.
func (e *emitter) canBePlain(text string) bool {
	if text == "" {
		return false
	}
	padded := text + " "
	switch {
	case text[0] == ' ', text[len(text)-1] == ' ', strings.HasPrefix(text, "---"), strings.HasPrefix(text, "..."):
	case strings.IndexByte("#,[]{}&*!|>'\"%@`", text[0]) >= 0, padded[:2] == "- ", padded[:2] == "? ":
	case strings.Contains(padded, ": "), strings.Contains(text, " #"):
	case e.flowDepth > 0 && strings.ContainsAny(text, ",?[]{}:"):
	default:
		return true
	}
	return false
}

// style chooses the wanted style if the text allows it, and else the next best.
func (e *emitter) style(n *node, isKey bool) byte {
	special, spaceThenBreak, breakThenSpace, multiline, previous := !utf8.ValidString(n.text), false, false, false, rune(0)
	for _, r := range n.text {
		special = special || !e.isPrintable(r)
		multiline = multiline || isBreak(r)
		spaceThenBreak = spaceThenBreak || previous == ' ' && isBreak(r)
		breakThenSpace = breakThenSpace || isBreak(previous) && r == ' '
		previous = r
	}
	switch {
	case special || spaceThenBreak || n.style == '"':
	case n.style == '|' || n.style == '>':
		if e.flowDepth == 0 && !isKey && n.text != "" && previous != ' ' {
			return n.style
		}
	case n.style == 0 && !multiline && e.canBePlain(n.text) && (n.tag != "str" || readsAsText(n.text)):
		return 0
	case !breakThenSpace:
		return '\''
	}
	return '"'
}

// isWord reports whether text is plain wherever it stands, as most keys and values are.
func isWord(text string) bool {
	for i := range len(text) {
		switch c := text[i]; {
		case c|0x20 >= 'a' && c|0x20 <= 'z', c == '_', c == '/':
		case i > 0 && (c >= '0' && c <= '9' || c == '-' || c == '.' || c == '@'):
		default:
			return false
		}
	}
	return text != "" && keyword(text) == nil
}

func (e *emitter) scalar(n *node, isKey bool) {
	if n.style == 0 && isWord(n.text) {
		e.word(n.text)
		return
	}
	style := e.style(n, isKey)
	if n.tag == "binary" {
		e.word("!!binary")
	} else if n.tag != "str" && style != 0 {
		e.word("!")
	}
	switch style {
	case 0:
		e.word("")
		e.flowText(n.text, !isKey, false)
	case '\'':
		e.word("'")
		e.flowText(n.text, !isKey, true)
		e.attach("'")
	case '"':
		e.word(`"`)
		e.escapedText(n.text, !isKey)
		e.attach(`"`)
	default:
		e.blockText(n.text, style)
	}
}

func (e *emitter) character(r rune) {
	e.out.WriteRune(r)
	e.column++
	e.afterSpace, e.onlyIndent = false, false
}

func (e *emitter) lineBreak(r rune) {
	e.out.WriteRune(r)
	e.column, e.onlyIndent, e.afterSpace = 0, true, true
}

// foldsAt reports whether a line that is too long may end in place of the space at i.
func (e *emitter) foldsAt(text string, i int) bool {
	return text[i] == ' ' && e.column > e.Width && i > 0 && i < len(text)-1 && text[i-1] != ' '
}

// flowText writes a plain scalar, or the inside of single quotes.
func (e *emitter) flowText(text string, mayFold, quoted bool) {
	afterBreak := false
	for i, r := range text {
		switch {
		case isBreak(r):
			if !afterBreak && r == '\n' {
				e.newline()
			}
			e.lineBreak(r)
		case mayFold && e.foldsAt(text, i) && text[i+1] != ' ':
			e.startLine()
		default:
			if afterBreak {
				e.startLine()
			}
			if quoted && r == '\'' {
				e.character(r)
			}
			e.character(r)
		}
		afterBreak = isBreak(r)
	}
	if afterBreak {
		e.startLine()
	}
}

func (e *emitter) escapedText(text string, mayFold bool) {
	for i, r := range text {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd"):
			e.attach(escape(rune(text[i])))
		case !e.isPrintable(r) || isBreak(r) || r == '"' || r == '\\':
			e.attach(escape(r))
		case mayFold && e.foldsAt(text, i):
			if e.startLine(); text[i+1] == ' ' {
				e.attach(`\`)
			}
		default:
			e.character(r)
		}
	}
}

func escape(r rune) string {
	if i := strings.IndexRune("\x00\a\b\t\n\v\f\r\x1b\"\\", r); i >= 0 {
		return `\` + string(`0abtnvfre"\`[i])
	}
	switch {
	case r == 0x85:
		return `\N`
	case r == 0xa0:
		return `\_`
	case r == 0x2028:
		return `\L`
	case r == 0x2029:
		return `\P`
	case r <= 0xff:
		return fmt.Sprintf(`\x%02X`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04X`, r)
	}
	return fmt.Sprintf(`\U%08X`, r)
}

// blockHeader writes "|" or ">", and says how the text starts and ends.
func (e *emitter) blockHeader(text string, style byte) (keepsBlankLines bool) {
	e.word(string(style))
	if first, _ := utf8.DecodeRuneInString(text); first == ' ' || isBreak(first) {
		e.attach(strconv.Itoa(e.Indent))
	}
	body := strings.TrimRightFunc(text, isBreak)
	if body == text {
		e.attach("-")
	} else if keepsBlankLines = body == "" || utf8.RuneCountInString(text[len(body):]) > 1; keepsBlankLines {
		e.attach("+")
	}
	e.lineBreak('\n')
	return keepsBlankLines
}

func (e *emitter) blockText(text string, style byte) {
	openEnded := e.blockHeader(text, style)
	afterBreak, indentedLine := true, true
	for i, r := range text {
		switch {
		case isBreak(r):
			// In folded text a single line break reads as a space.
			if next := strings.TrimLeftFunc(text[i:], isBreak); style == '>' && !afterBreak && !indentedLine && r == '\n' && next != "" && next[0] != ' ' {
				e.newline()
			}
			e.lineBreak(r)
		case afterBreak:
			e.startLine()
			e.character(r)
			indentedLine = r == ' '
		case style == '>' && r == ' ' && e.column > e.Width && text[i+1] != ' ':
			e.startLine()
		default:
			e.character(r)
		}
		afterBreak = isBreak(r)
	}
	e.openEnded = openEnded
}

// DoubleQuoted returns text in double quotes, on one line. Without allowUnicode it is ASCII.
func DoubleQuoted(text string, allowUnicode bool) string {
	e := newEmitter(DumpOptions{ASCII: !allowUnicode})
	e.escapedText(text, false)
	return `"` + e.out.String() + `"`
}

// SingleQuoted returns text in single quotes.
func SingleQuoted(text string) string {
	e := newEmitter(DumpOptions{})
	e.flowText(text, false, true)
	return "'" + e.out.String() + "'"
}
