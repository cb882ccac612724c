package filters

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"unicode/utf8"

	"pinch/internal/call"
	"pinch/internal/pyrandom"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render/jinja"
)

func hashingFilters() []*jinja.Filter {
	randomHash := jinja.NewFilter("random_hash", "The hash of a random number from 0 up to the value.", randomHashFilter)
	all := []*jinja.Filter{
		binaryFilter("base64_encode", "The text in base64.", func(data string, _ *call.NoArgs) (value.Value, error) {
			return value.String(base64.StdEncoding.EncodeToString([]byte(data))), nil
		}),
		binaryFilter("base64_decode", "The text, or else the bytes, that base64 holds.", base64Decode),
		binaryFilter("hmac", "Whether a signature in base64 is the text's HMAC-SHA256.", func(data string, a *hmacArgs) (value.Value, error) {
			return value.Bool(hmac.Equal([]byte(base64.StdEncoding.EncodeToString(a.sign(data))), []byte(a.Signature))), nil
		}),
		binaryFilter("hmac_compute", "The text's HMAC-SHA256, in hexadecimal.", func(data string, a *secretArgs) (value.Value, error) {
			return value.String(hex.EncodeToString(a.sign(data))), nil
		}),
		binaryFilter("uuid", "A UUID that is the same for the same text.", uuidFilter),
		randomHash, randomHash.Alias("rand_str"),
		jinja.NewPlainFilter("random_str", "So many random characters of base64.", randomText),
		jinja.ListFilter("random_sample", "Some of the items, chosen by chance.", sample),
		jinja.ListFilter("random_shuffle", "The items in a random order.", func(s *jinja.State, items []value.Value, a *seedArgs) (value.Value, error) {
			return sample(s, items, &sampleArgs{len(items), *a})
		}),
	}
	for _, algorithm := range []string{"md5", "sha1", "sha256", "sha512"} {
		all = append(all, binaryFilter(algorithm, "The text's hash, in hexadecimal.", func(data string, _ *call.NoArgs) (value.Value, error) {
			digest, err := files.Text(data).Hash(algorithm)
			return value.String(digest), err
		}))
	}
	return all
}

// binaryFilter declares a filter on text or bytes.
func binaryFilter[A any](name, doc string, fn func(data string, args A) (value.Value, error)) *jinja.Filter {
	return jinja.NewFilter(name, doc, func(_ *jinja.State, v value.Value, args A) (value.Value, error) {
		if data, ok := v.(value.Bytes); ok {
			v = value.String(data)
		}
		data, err := jinja.AsText(v)
		if err != nil {
			return nil, err
		}
		return fn(data, args)
	})
}

// base64Decode skips what is not base64, as Python does.
func base64Decode(text string, _ *call.NoArgs) (value.Value, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	text, _, _ = strings.Cut(text, "=")
	data, err := base64.RawStdEncoding.DecodeString(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !strings.ContainsRune(alphabet, r) }), ""))
	if err != nil {
		return nil, errors.New("the text is not base64")
	}
	if utf8.Valid(data) {
		return value.String(data), nil
	}
	return value.Bytes(data), nil
}

type secretArgs struct {
	Secret string `arg:"shared_secret" doc:"The key."`
}

type hmacArgs struct {
	secretArgs
	Signature string `arg:"challenge_hmac" doc:"The signature to check."`
}

func (a *secretArgs) sign(data string) []byte {
	mac := hmac.New(sha256.New, []byte(a.Secret))
	mac.Write([]byte(data))
	return mac.Sum(nil)
}

// uuidFilter makes a UUID of version 5, in Salt's namespace.
func uuidFilter(name string, _ *call.NoArgs) (value.Value, error) {
	const namespace = "\x91\x63\x3e\xbf\x1c\x86\x5e\x33\x93\x5a\x28\x06\x1f\x4b\x48\x0e"
	hash, err := files.NewHash("sha1")
	if err != nil {
		return nil, err
	}
	hash.Write([]byte(namespace + name))
	b := hash.Sum(nil)
	b[6], b[8] = b[6]&0x0f|0x50, b[8]&0x3f|0x80
	return value.String(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])), nil
}

type randomHashArgs struct {
	Algorithm string `arg:"hash_type=None" doc:"The algorithm; md5 if unset."`
}

func randomHashFilter(_ *jinja.State, v value.Value, a *randomHashArgs) (value.Value, error) {
	highest, ok := value.AsBig(v)
	if !ok || highest.Sign() < 0 {
		return nil, call.Expected("a whole number of 0 or more", v)
	}
	n, err := rand.Int(rand.Reader, new(big.Int).Add(highest, big.NewInt(1)))
	if err != nil {
		return nil, err
	}
	digest, err := files.Text(n.String()).Hash(cmp.Or(a.Algorithm, "md5"))
	return value.String(digest), err
}

func randomText(v value.Value) (value.Value, error) {
	length, ok := value.AsInt(v)
	if !ok || length < 0 || length > jinja.MaxItems {
		return nil, call.Expected("a length", v)
	}
	data := make([]byte, length)
	rand.Read(data)
	return value.String(base64.StdEncoding.EncodeToString(data)[:length]), nil
}

type seedArgs struct {
	Seed value.Value `arg:"seed=None" doc:"Give the same result each time for this seed."`
}

type sampleArgs struct {
	Count int `arg:"size" doc:"How many items."`
	seedArgs
}

func sample(_ *jinja.State, items []value.Value, a *sampleArgs) (value.Value, error) {
	if a.Count < 0 || a.Count > len(items) {
		return nil, fmt.Errorf("cannot choose %d of %d items", a.Count, len(items))
	}
	seed := rand.Text()
	if !value.IsNone(a.Seed) {
		seed = value.Str(a.Seed)
	}
	return value.NewList(pyrandom.Sample(pyrandom.NewAsSalt(seed), items, a.Count)...), nil
}
