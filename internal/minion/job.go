package minion

import (
	"strings"
	"time"

	"pinch/internal/value"
)

// JobID returns an ID in the form of Salt's: the time, to the microsecond.
func JobID() value.Value {
	return value.String(strings.Replace(time.Now().UTC().Format("20060102150405.000000"), ".", "", 1))
}
