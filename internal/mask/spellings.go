package mask

import (
	"cmp"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"pinch/internal/diag"
	"pinch/internal/pyre"
	"pinch/internal/value"
	"pinch/render/json"
	"pinch/render/yaml"
)

// longestNested keeps a key or a certificate from getting hundreds of spellings.
const longestNested = 256

// spellings returns a text escaped once or twice, as in a command inside JSON.
func spellings(text string) []string {
	all := escaped(text)
	if len(text) <= longestNested {
		for _, once := range all {
			all = append(all, escaped(once)...)
		}
	}
	return all
}

// escaped returns how a text differs inside Python's, JSON's, YAML's and a shell's
// quotes, and in a URL, in XML and in a regular expression.
func escaped(text string) []string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return nil
	}
	encoded := strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
	inXML := html.EscapeString(text)
	forms := []string{
		url.QueryEscape(text), encoded, strings.ReplaceAll(encoded, "%2F", "/"), pyre.Escape(text),
		inXML, strings.ReplaceAll(strings.ReplaceAll(inXML, "&#34;", "&quot;"), "&#39;", "&apos;"),
	}
	plainJSON, _ := json.Dump(value.String(text), json.Options{}) // Text always has a form.
	asciiJSON, _ := json.Dump(value.String(text), json.Options{ASCII: true})
	for _, quoted := range []string{
		value.Repr(value.String(text)), strconv.QuoteToASCII(text), plainJSON, asciiJSON, json.ForHTML(plainJSON), json.ForHTML(asciiJSON),
		yaml.DoubleQuoted(text, true), yaml.DoubleQuoted(text, false),
	} {
		forms = append(forms, quoted[1:len(quoted)-1])
	}
	for _, pair := range [][2]string{{"'", `\'`}, {"'", `''`}, {"'", `'"'"'`}, {"'", `'\''`}, {`\`, `\\`}, {"$", "$$"}, {"%", "%%"}} {
		forms = append(forms, strings.ReplaceAll(text, pair[0], pair[1]))
	}
	slices.Sort(forms)
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return form == text })
}

// hider replaces a fixed set of secrets.
type hider struct {
	secrets []string
	exact   *strings.Replacer
	// folded matches those with spaces, where YAML or Python may break the line and a diff mark it. It may be nil.
	folded func() *regexp.Regexp
}

const longestFolded = 4096

func newHider(foldable map[string]bool) *hider {
	secrets := slices.Collect(maps.Keys(foldable))
	// The longest goes first, in case one secret starts with another.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs, phrases []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, found)
		if foldable[secret] && strings.Contains(secret, " ") && !strings.Contains(secret, "\n") && len(secret) <= longestFolded {
			phrases = append(phrases, strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(secret, "?")), " ", `(?: | ?['"]?\n[-+]? +['"\\]?)`))
		}
	}
	h := &hider{secrets: secrets, exact: strings.NewReplacer(pairs...)}
	if phrases != nil {
		h.folded = sync.OnceValue(func() *regexp.Regexp {
			pattern, _ := regexp.Compile(strings.Join(phrases, "|")) // Too many to compile are still hidden where they are whole.
			return pattern
		})
	}
	return h
}

func (h *hider) hide(text string) string {
	if h.folded != nil && strings.Contains(text, "\n") && h.folded() != nil {
		text = h.folded().ReplaceAllLiteralString(text, found)
	}
	if text = h.exact.Replace(text); strings.Contains(text, found) {
		text = strings.ReplaceAll(hideReplaced(text), found, Hidden)
	}
	if !strings.ContainsRune(text, diag.Cut) {
		return text
	}
	pieces := strings.Split(text, string(diag.Cut))
	for i := 1; i < len(pieces); i++ {
		pieces[i-1], pieces[i] = h.hideBeforeCut(pieces[i-1], i > 1), h.hideAfterCut(pieces[i])
	}
	return strings.Join(pieces, string(diag.Cut))
}

// longestCutLine is more than a message keeps of a line that it cuts.
const longestCutLine = 512

// hideBeforeCut hides the start of a secret, or between two cuts its middle.
func (h *hider) hideBeforeCut(text string, afterCut bool) string {
	for n := min(len(text), longestCutLine); n >= shortestSecret; n-- {
		rest, part := text[:len(text)-n], text[len(text)-n:]
		if slices.ContainsFunc(h.secrets, func(secret string) bool {
			return strings.HasPrefix(secret, part) || afterCut && rest == "" && strings.Contains(secret, part)
		}) {
			return rest + Hidden
		}
	}
	return text
}

// hideAfterCut hides the end of a secret.
func (h *hider) hideAfterCut(text string) string {
	for n := min(len(text), longestCutLine); n >= shortestSecret; n-- {
		if slices.ContainsFunc(h.secrets, func(secret string) bool { return strings.HasSuffix(secret, text[:n]) }) {
			return Hidden + text[n:]
		}
	}
	return text
}
