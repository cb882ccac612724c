package extension

import (
	"regexp"
	"strings"
	"sync"
)

// claims is what a file's text says of the names that its module may take. It
// spares starting Python to ask every __virtual__ whether it is "file" or "cmd".
type claims struct {
	names []string
	// computed says that the name may also be one that the text does not spell.
	computed bool
}

type claimPatterns struct{ definition, assignment, literal, verdict, plainVerdict *regexp.Regexp }

var patterns = sync.OnceValue(func() claimPatterns {
	return claimPatterns{
		definition:   regexp.MustCompile(`^def[ \t]+__virtual__\b.*(?:\n(?:[ \t#].*|\r)?)*`),
		assignment:   regexp.MustCompile(`^__virtual(?:name|_aliases)?__[ \t]*(?::[^=\n]*)?=[ \t]*([(\[][^)\]]*|.*)`),
		literal:      regexp.MustCompile(`["'](\w[\w-]*)["']`),
		verdict:      regexp.MustCompile(`\breturn\b[\s(]*(.*)`),
		plainVerdict: regexp.MustCompile(`^(?:["']|(?:True|False|None|__virtualname__)\b|\s*$)`),
	}
})

func readClaims(text string) (found claims) {
	spells := func(code string) {
		for _, literal := range patterns().literal.FindAllStringSubmatch(code, -1) {
			found.names = append(found.names, literal[1])
		}
	}
	for at := 0; ; at++ {
		next := strings.Index(text[at:], "__virtual")
		if next < 0 {
			return found
		}
		at += next
		line := text[strings.LastIndexByte(text[:at], '\n')+1:]
		if assigned := patterns().assignment.FindStringSubmatch(text[at:]); assigned != nil {
			spells(assigned[1])
			found.computed = found.computed || !patterns().literal.MatchString(assigned[1])
		} else if strings.HasPrefix(line, "from ") {
			found.computed = true
		} else if strings.HasPrefix(line, "def") {
			for _, verdict := range patterns().verdict.FindAllStringSubmatch(patterns().definition.FindString(line), -1) {
				if !strings.HasPrefix(verdict[1], "False") {
					spells(verdict[1])
				}
				found.computed = found.computed || !patterns().plainVerdict.MatchString(verdict[1])
			}
		}
	}
}
