// Package random holds the functions for random and seeded values. A seed
// gives the same values as in Salt, since they end up in cron tables.
package random

import (
	"cmp"
	"crypto/rand"
	"crypto/sha512"
	"math/big"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/pyrandom"
	"pinch/internal/system/accounts"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render/filters"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("random.get_str", "Returns a random text that is fit for a password.", text),
		call.Declare("random.rand_int", "Returns a whole number between two, both included.", between),
		call.Declare("random.seed", "Returns a number that is always the same for this host.", perHost),
		call.Declare("random.sample", "Returns some items of a list.", func(_ *minion.Context, a *sampleArgs) (value.Value, error) {
			return filters.Apply("random_sample", a.Items, a.Size, value.OrNone(a.Seed))
		}),
		call.Declare("random.shuffle", "Returns a list in another order.", func(_ *minion.Context, a *shuffleArgs) (value.Value, error) {
			return filters.Apply("random_shuffle", a.Items, value.OrNone(a.Seed))
		}),
		call.Declare("random.hash", "Returns the hash of a text.", hash),
		call.Declare("random.str_encode", "Returns a text in base64.", encode),
		call.Declare("random.shadow_hash", "Returns a password's hash for /etc/shadow.", shadowHash),
	}
}

type textArgs struct {
	Length      int    `arg:"length=20" doc:"How many characters."`
	Characters  string `arg:"chars=None" doc:"The characters to choose from, in place of the classes below."`
	Lowercase   bool   `arg:"lowercase=True" doc:"Use small letters."`
	Uppercase   bool   `arg:"uppercase=True" doc:"Use capitals."`
	Digits      bool   `arg:"digits=True" doc:"Use digits."`
	Punctuation bool   `arg:"punctuation=True" doc:"Use punctuation."`
	Whitespace  bool   `arg:"whitespace=False" doc:"Use white space."`
	Printable   bool   `arg:"printable=False" doc:"Use all of those."`
}

func (a *textArgs) alphabet() []rune {
	if a.Characters != "" && !a.Printable {
		return []rune(a.Characters)
	}
	const letters = "abcdefghijklmnopqrstuvwxyz"
	classes := []string{letters, strings.ToUpper(letters), "0123456789", "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " \t\n\r\v\f"}
	var alphabet []rune
	for i, wanted := range []bool{a.Lowercase, a.Uppercase, a.Digits, a.Punctuation, a.Whitespace} {
		if wanted || a.Printable {
			alphabet = append(alphabet, []rune(classes[i])...)
		}
	}
	return alphabet
}

func text(_ *minion.Context, a *textArgs) (value.Value, error) {
	chosen, err := pyrandom.Secret(a.alphabet(), a.Length)
	return value.String(chosen), err
}

// seeded is Python's random.seed: a text counts together with its SHA-512.
func seeded(seed value.Value) *pyrandom.Random {
	if number, whole := value.AsBig(seed); whole {
		return pyrandom.New(number)
	}
	written := []byte(rand.Text())
	if !value.IsNone(seed) {
		written = []byte(value.Str(seed))
	}
	digest := sha512.Sum512(written)
	return pyrandom.New(new(big.Int).SetBytes(append(written, digest[:]...)))
}

type seedArgs struct {
	Seed value.Value `arg:"seed=None" doc:"What makes the choice repeatable."`
}

type betweenArgs struct {
	Start int `arg:"start=1" doc:"The lowest."`
	End   int `arg:"end=10" doc:"The highest."`
	seedArgs
}

func between(_ *minion.Context, a *betweenArgs) (value.Value, error) {
	count := a.End - a.Start + 1
	if a.End < a.Start || count <= 0 {
		return nil, call.BadArgument("", "there is no number from %d to %d", a.Start, a.End)
	}
	return value.Int(a.Start + seeded(a.Seed).Below(count)), nil
}

type perHostArgs struct {
	Range int         `arg:"range=10" doc:"The number is from 0 up to, and not including, this."`
	Seed  value.Value `arg:"hash=None" doc:"The seed, in place of the host's ID."`
}

func perHost(c *minion.Context, a *perHostArgs) (value.Value, error) {
	if value.IsNone(a.Seed) {
		a.Seed = c.Grains.Get("id")
	}
	return between(c, &betweenArgs{0, a.Range - 1, seedArgs{a.Seed}})
}

type sampleArgs struct {
	Items value.Value `arg:"value" doc:"The list."`
	Size  value.Value `arg:"size" doc:"How many."`
	seedArgs
}

type shuffleArgs struct {
	Items value.Value `arg:"value" doc:"The list."`
	seedArgs
}

type hashArgs struct {
	Text      string `arg:"value" doc:"The text."`
	Algorithm string `arg:"algorithm=sha512" doc:"The hash."`
}

func hash(_ *minion.Context, a *hashArgs) (value.Value, error) {
	sum, err := files.Text(a.Text).Hash(a.Algorithm)
	return value.String(sum), err
}

type encodeArgs struct {
	Text    string `arg:"value" doc:"The text."`
	Encoder string `arg:"encoder=base64" doc:"As in Salt, only base64 works."`
}

func encode(_ *minion.Context, a *encodeArgs) (value.Value, error) {
	if a.Encoder != "base64" {
		return nil, call.BadArgument("encoder", "the only encoder is base64, not '%s'", a.Encoder)
	}
	return filters.Apply("base64_encode", value.String(a.Text))
}

type shadowArgs struct {
	Salt      string `arg:"crypt_salt=None" doc:"The salt. By default a random one."`
	Password  string `arg:"password=None" doc:"The password. By default a random one."`
	Algorithm string `arg:"algorithm=sha512" doc:"The hash."`
}

func shadowHash(_ *minion.Context, a *shadowArgs) (value.Value, error) {
	hashed, err := accounts.Hash(cmp.Or(a.Password, rand.Text()), a.Salt, a.Algorithm)
	return value.String(hashed), err
}
