package pki

import (
	"encoding/asn1"
	"slices"
	"strings"
	"time"

	"pinch/internal/value"
)

// The extensions of an entry in a revocation list.

// crlReasons are in the order of their numbers, of which 7 is not in use.
const crlReasons = "unspecified keyCompromise cACompromise affiliationChanged superseded cessationOfOperation certificateHold - removeFromCRL privilegeWithdrawn aACompromise"

func crlReason(w wish) (any, error) {
	word := strings.Join(w.parts, ",")
	if i := slices.Index(strings.Fields(crlReasons), word); i >= 0 && word != "-" {
		return asn1.Enumerated(i), nil
	}
	return nil, unknown(word)
}

func describeReason(der []byte) *value.Dict {
	if words, i := strings.Fields(crlReasons), int(decode[asn1.Enumerated](der)); i >= 0 && i < len(words) {
		return valued(value.String(words[i]))
	}
	return valued(value.None)
}

func invalidityDate(w wish) (any, error) {
	date, err := time.Parse(time.DateTime, strings.Join(w.parts, ""))
	return asn1.RawValue{Tag: asn1.TagGeneralizedTime, Bytes: []byte(date.Format("20060102150405Z"))}, err
}

func describeDate(der []byte) *value.Dict { return valued(spellTime(decode[time.Time](der))) }
