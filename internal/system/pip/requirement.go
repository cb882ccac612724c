package pip

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Requirement is one thing to install.
type Requirement struct {
	Text string
	// Name is normalized. It is "" for a path or URL that names no package.
	Name       string
	conditions []string
	// plain says that the name and the conditions are all there is to it.
	plain bool
}

var (
	namedRequirement = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(\[[^\]]*\])?\s*\(?([<>=!~][^;)]*)?\)?\s*([;@].*)?$`)
	})
	versionParts = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[._-]?(a|b|c|rc|alpha|beta|pre|preview)[._-]?(\d*))?((?:[._-]?(?:post|rev|r)[._-]?|-)(\d*))?([._-]?dev[._-]?(\d*))?(\+.*)?$`)
	})
)

// Normalize spells a package's name as indexes do.
func Normalize(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_.", r) }), "-")
}

// Parse reads a requirement such as "django >= 4, < 5", or a URL.
func Parse(text string) Requirement {
	r := Requirement{Text: text}
	if _, egg, found := strings.Cut(text, "#egg="); found {
		egg, _, _ = strings.Cut(egg, "&")
		r.Name = Parse(egg).Name
	} else if parts := namedRequirement().FindStringSubmatch(strings.TrimSpace(text)); parts != nil {
		r.Name, r.plain = Normalize(parts[1]), parts[2]+parts[4] == ""
		r.conditions = strings.Fields(strings.ReplaceAll(strings.ReplaceAll(parts[3], " ", ""), ",", " "))
	}
	return r
}

// MetBy reports whether a version will do. "" is a package that is not installed.
func (r Requirement) MetBy(version string) bool {
	return version != "" && !slices.ContainsFunc(r.conditions, func(condition string) bool { return !meets(version, condition) })
}

func meets(version, condition string) bool {
	wanted := strings.TrimLeft(condition, "<>=!~")
	operator := strings.TrimSuffix(condition, wanted)
	if series, wild := strings.CutSuffix(wanted, ".*"); wild {
		return inSeries(version, series) == (operator == "==")
	}
	order := slices.Compare(sortKey(version), sortKey(wanted))
	switch operator {
	case "===":
		return version == wanted
	case "~=":
		release := releaseOf(wanted)
		return order >= 0 && inSeries(version, strings.Join(release[:len(release)-1], "."))
	case "!=":
		return order != 0
	case "==", "<", "<=", ">", ">=":
		return strings.Contains(operator, string("<=>"[order+1]))
	}
	return false
}

func releaseOf(version string) []string {
	if parts := versionParts().FindStringSubmatch(strings.ToLower(version)); parts != nil {
		version = parts[2]
	}
	return strings.Split(version, ".")
}

func inSeries(version, series string) bool {
	length := 1 + len(releaseOf(series))
	return slices.Equal(sortKey(version)[:min(length, releaseLength)], sortKey(series)[:min(length, releaseLength)])
}

const releaseLength = 10

// sortKey orders versions by PEP 440: epoch, release, pre-release, post-release and development release.
func sortKey(version string) []int {
	key := make([]int, releaseLength)
	parts := versionParts().FindStringSubmatch(strings.ToLower(version))
	if parts == nil {
		return key
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // No digits count as 0.
		return n
	}
	key[0] = number(parts[1])
	for i, digits := range strings.SplitN(parts[2], ".", releaseLength-1) {
		key[i+1] = number(digits)
	}
	stage, post, development := 4, -1, math.MaxInt
	if parts[5] != "" {
		post = number(parts[6])
	}
	if parts[7] != "" {
		development = number(parts[8])
	}
	if parts[3] != "" {
		stage = cmp.Or(strings.Index("-ab", parts[3][:1])+1, 4) - 1
	} else if parts[7] != "" && post < 0 {
		stage = 0
	}
	return append(key, stage, number(parts[4]), post, development)
}
