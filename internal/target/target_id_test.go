package target

import "testing"

func TestAnIDDecidesOnlyWhereNoFactCouldChangeTheAnswer(t *testing.T) {
	for target, want := range map[string][2]bool{
		"web*": {true, true}, "db* and G@a:b": {false, true}, "web* or I@a:b": {true, true},
		"web* and G@a:b": {false, false}, "G@a:b and not G@c:d": {false, false},
	} {
		matched, decided, err := Host{ID: "web1"}.MatchID("compound", target)
		if got := [2]bool{matched, decided}; err != nil || got != want {
			t.Errorf("%s: got %v, %v", target, got, err)
		}
	}
}
