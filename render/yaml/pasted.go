package yaml

import (
	"strings"

	"pinch/render/yaml/syntax"
)

// warnOfPastedText looks at an unquoted scalar for the punctuation of a web
// page in place of YAML's. That is valid YAML, and means something else.
// The warning has no excerpt, since the value may be a secret.
func (l *loader) warnOfPastedText(node *syntax.Node) {
	if l.document.ASCII {
		return
	}
	if problem := pasted(node.Value); problem != "" {
		l.log.Warnf("%s: %s", l.document.Pos(node), problem)
	}
}

func pasted(text string) string {
	word, _, _ := strings.Cut(text, " ")
	switch {
	case strings.HasPrefix(word, "\u00a0"), strings.HasPrefix(word, "-\u00a0"), strings.Contains(word, ":\u00a0"):
		return "a non-breaking space (U+00A0) is read as part of the text; type a plain space"
	case word == "–", word == "—":
		return "a long dash is read as text, and starts no list item; type '-'"
	case strings.HasPrefix(text, "“") && strings.HasSuffix(text, "”"), strings.HasPrefix(text, "‘") && strings.HasSuffix(text, "’"):
		return "curly quotes do not quote, and stay in the text; type straight ones"
	}
	return ""
}
