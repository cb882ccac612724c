package python

import "pinch/internal/diag"

// numbers holds the number that Python's logging has for each diag.Level.
func numbers() []int64 { return []int64{0, 1, 5, 10, 15, 20, 30, 40, 50, 1000} }

// threshold returns the least number that log wants.
func threshold(log *diag.Log) int64 {
	least := diag.LevelGarbage
	for least < diag.LevelQuiet && !log.Enabled(least) {
		least++
	}
	return numbers()[least]
}

func level(number int64) diag.Level {
	found := diag.LevelCritical
	for found > diag.LevelGarbage && numbers()[found] > number {
		found--
	}
	return found
}
