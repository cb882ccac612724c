package packages

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/glob"
)

// Match returns the first of versions that meets spec: a version, a pattern, or
// comparisons such as ">=1.2,<2". An empty spec takes any.
func (s *System) Match(versions []string, spec string, ignoreEpoch *bool) (string, bool) {
	i := slices.IndexFunc(versions, func(version string) bool {
		for condition := range strings.SplitSeq(spec, ",") {
			if !s.meets(version, strings.TrimSpace(condition), ignoreEpoch) {
				return false
			}
		}
		return true
	})
	if i < 0 {
		return "", false
	}
	return versions[i], true
}

func (s *System) meets(version, condition string, ignoreEpoch *bool) bool {
	bound := strings.TrimLeft(condition, "<>=! ")
	operator := strings.TrimSpace(strings.TrimSuffix(condition, bound))
	if condition == "" || version == Newest {
		return true
	}
	bare := !strings.ContainsAny(operator, "<>") && !strings.Contains(bound, ":")
	if ignoreEpoch != nil {
		bare = *ignoreEpoch
	}
	if bare {
		version, bound = WithoutEpoch(version), WithoutEpoch(bound)
	}
	if _, isRPM := s.Manager.(interface{ hasOptionalRelease() }); isRPM && !strings.Contains(bound, "-") && !glob.IsPattern(bound) {
		version, _, _ = strings.Cut(version, "-")
	}
	switch order := s.Compare(version, bound); {
	case strings.Trim(operator, "=") == "":
		return order == 0 || glob.Match(bound, version)
	case order == 0:
		return strings.Contains(operator, "=") && operator != "!="
	case order < 0:
		return strings.ContainsAny(operator, "<!")
	default:
		return strings.ContainsAny(operator, ">!")
	}
}

// IsExact reports whether spec names one version.
func IsExact(spec string) bool { return spec != "" && !strings.ContainsAny(spec, "<>!,*?[") }

// WithoutEpoch drops the "1:" of a version.
func WithoutEpoch(version string) string {
	if _, rest, ok := strings.Cut(version, ":"); ok {
		return rest
	}
	return version
}

// splitVersion divides EPOCH:UPSTREAM-RELEASE.
func splitVersion(version string) (epoch, upstream, release string) {
	upstream = WithoutEpoch(version)
	epoch = strings.TrimSuffix(strings.TrimSuffix(version, upstream), ":")
	if i := strings.LastIndexByte(upstream, '-'); i >= 0 {
		upstream, release = upstream[:i], upstream[i+1:]
	}
	return epoch, upstream, release
}

func compareWith(part func(a, b string) int, a, b string) int {
	epochA, upstreamA, releaseA := splitVersion(a)
	epochB, upstreamB, releaseB := splitVersion(b)
	return cmp.Or(compareDigits(epochA, epochB), part(upstreamA, upstreamB), part(releaseA, releaseB))
}

func compareDigits(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// take removes the leading bytes of a class from text, and returns them.
func take(text *string, class func(byte) bool) string {
	n := 0
	for n < len(*text) && class((*text)[n]) {
		n++
	}
	run := (*text)[:n]
	*text = (*text)[n:]
	return run
}

// compareDebian follows deb-version(7): "~" sorts before the end, and letters before other signs.
func compareDebian(a, b string) int {
	weight := func(text string, i int) int {
		switch {
		case i >= len(text):
			return 0
		case text[i] == '~':
			return -1
		case isLetter(text[i]):
			return int(text[i])
		}
		return int(text[i]) + 256
	}
	notDigit := func(c byte) bool { return !isDigit(c) }
	for a != "" || b != "" {
		x, y := take(&a, notDigit), take(&b, notDigit)
		for i := range max(len(x), len(y)) {
			if order := cmp.Compare(weight(x, i), weight(y, i)); order != 0 {
				return order
			}
		}
		if order := compareDigits(take(&a, isDigit), take(&b, isDigit)); order != 0 {
			return order
		}
	}
	return 0
}

// compareRPM follows rpm-version(7): runs of digits or letters count, and of the other signs only "~" and "^".
func compareRPM(a, b string) int {
	const tilde, end, caret, letters, digits = 0, 1, 2, 3, 4
	next := func(text *string) (kind int, run string) {
		take(text, func(c byte) bool { return !isDigit(c) && !isLetter(c) && c != '~' && c != '^' })
		switch {
		case *text == "":
			return end, ""
		case isDigit((*text)[0]):
			return digits, take(text, isDigit)
		case isLetter((*text)[0]):
			return letters, take(text, isLetter)
		}
		kind = caret
		if (*text)[0] == '~' {
			kind = tilde
		}
		*text = (*text)[1:]
		return kind, ""
	}
	for {
		kindA, x := next(&a)
		kindB, y := next(&b)
		order := strings.Compare(x, y)
		if kindA == digits {
			order = compareDigits(x, y)
		}
		if order = cmp.Or(cmp.Compare(kindA, kindB), order); order != 0 || kindA == end {
			return order
		}
	}
}
