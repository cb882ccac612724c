package pyrandom

import (
	"crypto/rand"
	"fmt"
	"math/big"
)

// Secret returns characters of an alphabet that are chosen well enough for a password.
func Secret(alphabet []rune, length int) (string, error) {
	const longest = 1 << 20
	if len(alphabet) == 0 || length > longest {
		return "", fmt.Errorf("a random text needs some characters to choose from, and a length of at most %d", longest)
	}
	chosen := make([]rune, max(length, 0))
	for i := range chosen {
		index, err := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet))))
		if err != nil {
			return "", err
		}
		chosen[i] = alphabet[index.Int64()]
	}
	return string(chosen), nil
}
