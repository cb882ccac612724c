// Package version names this release, and what it is compatible with.
package version

const (
	// Pinch is pinch's own version.
	Pinch = "0.1.0"
	// Salt is the release whose behaviour pinch has.
	Salt = "3008.5"
	// Python is the release whose strings, numbers and methods templates see.
	Python = "3.11.0"
)
