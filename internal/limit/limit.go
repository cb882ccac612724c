// Package limit holds the bounds that the configuration can change. They turn
// runaway input into an error, where it would exhaust memory, disk or time.
package limit

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"pinch/internal/value"
)

// Set is all of them.
type Set struct {
	// SourceSize bounds a file that is read whole, and RenderedSize what a template prints.
	SourceSize, RenderedSize Size
	// YAMLDepth bounds a document's nesting, and YAMLAliases the values that its aliases add.
	YAMLDepth, YAMLAliases int
	// JinjaNesting bounds open tags and brackets, and JinjaRecursion open macro calls, includes and imports.
	JinjaNesting, JinjaRecursion, JinjaRange int
	// RegexTime bounds one search that needs backtracking.
	RegexTime      time.Duration
	ArchiveSize    Size
	ArchiveEntries int
}

// Deepest is the most that a limit of depth can be raised to, which keeps Go's stack far from its own.
const Deepest = 10_000

// Default returns the limits of a configuration that sets none.
func Default() *Set {
	return &Set{
		SourceSize: 64 << 20, RenderedSize: 256 << 20,
		YAMLDepth: value.MaxDepth, YAMLAliases: 10_000_000,
		JinjaNesting: 150, JinjaRecursion: 400, JinjaRange: 100_000, // as in Jinja's sandbox
		RegexTime:   10 * time.Second,
		ArchiveSize: 64 << 30, ArchiveEntries: 2_000_000,
	}
}

// Option is the configuration key of a limit.
type Option struct {
	Name string
	Set  func(value.Value) error
}

// Options returns the keys that change s.
func (s *Set) Options() []Option {
	const longestText = 1 << 30 // Positions in YAML have 32 bits.
	return []Option{
		{"source_max_size", s.SourceSize.upTo(longestText)},
		{"render_max_size", s.RenderedSize.upTo(longestText)},
		{"yaml_max_depth", count(&s.YAMLDepth, Deepest)},
		{"yaml_max_aliases", count(&s.YAMLAliases, math.MaxInt32)},
		{"jinja_max_nesting", count(&s.JinjaNesting, Deepest)},
		{"jinja_max_recursion", count(&s.JinjaRecursion, Deepest)},
		{"jinja_max_range", count(&s.JinjaRange, math.MaxInt32)},
		{"regex_timeout", seconds(&s.RegexTime)},
		{"archive_max_size", s.ArchiveSize.upTo(1 << 60)},
		{"archive_max_entries", count(&s.ArchiveEntries, math.MaxInt32)},
	}
}

func count(limit *int, most int64) func(value.Value) error {
	return func(v value.Value) error {
		n, err := strconv.ParseInt(value.Str(v), 10, 64)
		if err != nil || n < 1 || n > most {
			return fmt.Errorf("must be a whole number from 1 to %d", most)
		}
		*limit = int(n)
		return nil
	}
}

func seconds(limit *time.Duration) func(value.Value) error {
	const day = 86400
	return func(v value.Value) error {
		n, err := strconv.ParseFloat(value.Str(v), 64)
		if inRange := n >= 0.001 && n <= day; err != nil || !inRange {
			return fmt.Errorf("must be a number of seconds from 0.001 to %d", day)
		}
		*limit = time.Duration(n * float64(time.Second))
		return nil
	}
}

// Size is a number of bytes.
type Size int64

const units = "KMGTPE"

// String gives the size in the largest unit that keeps it whole.
func (s Size) String() string {
	unit := "bytes"
	for i := 0; s > 0 && s%1024 == 0; i++ {
		s, unit = s/1024, units[i:i+1]+"iB"
	}
	return fmt.Sprintf("%d %s", int64(s), unit)
}

// upTo reads a number of bytes, or one with a unit, such as 64M or "64 MiB".
func (s *Size) upTo(most Size) func(value.Value) error {
	return func(v value.Value) error {
		text, shift := strings.ToUpper(value.Str(v)), 0
		for i, unit := range units {
			if number, ok := strings.CutSuffix(strings.TrimSuffix(text, "IB"), string(unit)); ok {
				text, shift = strings.TrimSpace(number), 10*(i+1)
			}
		}
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < 1 || n > int64(most>>shift) {
			return fmt.Errorf("must be a number of bytes, or a size such as 64M or 64MiB, of at most %v", most)
		}
		*s = Size(n << shift)
		return nil
	}
}
