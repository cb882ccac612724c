package secret

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"filippo.io/age"
	"filippo.io/age/armor"
)

// Age returns the identities in a file, or in the files of a folder.
func Age(place string) *Keys {
	load := sync.OnceValues(func() (identities []age.Identity, err error) {
		contents, err := keyFiles(place)
		for _, content := range contents {
			found, _ := age.ParseIdentities(strings.NewReader(Tidy(content))) // A folder may hold other files too.
			identities = append(identities, found...)
		}
		if err == nil && len(identities) == 0 {
			err = fmt.Errorf("%s holds no age identity; age-keygen makes one", place)
		}
		return identities, err
	})
	return &Keys{armor.Header, armor.Footer, func(message string) (io.Reader, error) {
		identities, err := load()
		if err != nil {
			return nil, err
		}
		return age.Decrypt(armor.NewReader(strings.NewReader(message)), identities...)
	}}
}

// Tidy gives a key that was pasted, or saved on another system, the lines that its parser demands.
func Tidy(key string) string {
	var lines []string
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(key, "\ufeff"), func(r rune) bool { return r == '\r' || r == '\n' }) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "\n") + "\n"
}
