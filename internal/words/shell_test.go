package words

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSplit(t *testing.T) {
	for command, want := range map[string]string{
		`a  'b c'"d" '' \$e "\$\""`: `["a" "b cd" "" "$e" "\\$\""] <nil>`,
		`a 'b`:                      `[] the command has a quote that is not closed`,
	} {
		words, err := Split(command)
		if got := fmt.Sprintf("%q %v", words, err); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestJoinedWordsSplitBackUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.String()).Draw(t, "words")
		if got, err := Split(Join(words)); err != nil || !slices.Equal(got, words) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
