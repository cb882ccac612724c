package textedit

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// alphabet is an encoding of one byte for each character. A byte that means nothing has the replacement character.
type alphabet [256]rune

// alphabetOf mends a table where it follows web browsers, and Python the standard.
func alphabetOf(table *charmap.Charmap) *alphabet {
	var a alphabet
	hasControls := strings.HasPrefix(table.String(), "ISO 8859")
	for b := range a {
		if a[b] = table.DecodeByte(byte(b)); hasControls && b < 0xa0 {
			a[b] = rune(b)
		}
	}
	if table == charmap.KOI8U {
		a[0xae], a[0xbe] = '╝', '╬'
	}
	return &a
}

func (a *alphabet) decode(data string) string {
	text := make([]byte, 0, len(data))
	for i := range len(data) {
		text = utf8.AppendRune(text, a[data[i]])
	}
	return string(text)
}

func (a *alphabet) encode(r rune) (byte, bool) {
	b := int(r)
	if b >= len(a) || a[b] != r {
		b = slices.Index(a[:], r)
	}
	return byte(b), b >= 0 && r != utf8.RuneError
}
