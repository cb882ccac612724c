package secret

import (
	"strings"
	"testing"

	"filippo.io/age"
)

func TestTidyMendsAPastedIdentity(t *testing.T) {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		t.Fatal(err)
	}
	pasted := "\ufeff# created today\r  " + identity.String() + " \r\n \n"
	if found, err := age.ParseIdentities(strings.NewReader(Tidy(pasted))); len(found) != 1 {
		t.Error(found, err)
	}
}
