package diag

import (
	"fmt"
	"strings"
)

// DidYouMean returns a hint that names the candidate nearest to a misspelled
// word, or "" if none is near.
func DidYouMean(word string, candidates []string) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return fmt.Sprintf("did you mean '%s'?", nearest)
	}
	return ""
}

// Nearest returns the candidate that word most likely misspells, or "".
func Nearest(word string, candidates []string) string {
	nearest, limit := "", min(1+len(word)/5, 3)+1
	for _, candidate := range candidates {
		if candidate == word || max(len(word)-len(candidate), len(candidate)-len(word)) >= limit {
			continue
		}
		if d := editDistance(strings.ToLower(word), strings.ToLower(candidate)); d < limit && d < len(word) {
			nearest, limit = candidate, d
		}
	}
	return nearest
}

// editDistance counts a swap of neighbours as one edit, as it is one slip.
func editDistance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, previous, row = previous, row, older
	}
	return previous[len(b)]
}
