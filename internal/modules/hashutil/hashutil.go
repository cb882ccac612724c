// Package hashutil holds the functions for hashes, signatures and base64.
package hashutil

import (
	"crypto/hmac"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render/filters"
)

// Functions returns the module.
func Functions() []*minion.Function {
	decode := call.Declare("hashutil.base64_b64decode", "Returns the text, or else the bytes, that base64 holds.", filter("base64_decode"))
	return []*minion.Function{
		call.Declare("hashutil.digest", "Returns the hash of a text.", digest),
		call.Declare("hashutil.digest_file", "Returns the hash of a file.", digestFile),
		call.Declare("hashutil.md5_digest", "Returns the MD5 hash of a text.", filter("md5")),
		call.Declare("hashutil.sha256_digest", "Returns the SHA-256 hash of a text.", filter("sha256")),
		call.Declare("hashutil.sha512_digest", "Returns the SHA-512 hash of a text.", filter("sha512")),
		call.Declare("hashutil.base64_b64encode", "Returns a text in base64, on one line.", filter("base64_encode")),
		call.Declare("hashutil.base64_encodestring", "Returns a text in base64, in lines of 76 characters.", encodeText),
		call.Declare("hashutil.base64_encodefile", "Returns a file in base64, in lines of 76 characters.", encodeFile),
		decode, decode.Alias("hashutil.base64_decodestring"),
		call.Declare("hashutil.base64_decodefile", "Writes what base64 holds to a file.", decodeFile),
		call.Declare("hashutil.hmac_compute", "Returns a text's HMAC-SHA256, in hexadecimal.", func(_ *minion.Context, a *signArgs) (value.Value, error) {
			return filters.Apply("hmac_compute", value.String(a.Text), value.String(a.Secret))
		}),
		call.Declare("hashutil.hmac_signature", "Reports whether a signature in base64 is a text's HMAC-SHA256.", func(_ *minion.Context, a *verifyArgs) (value.Value, error) {
			return filters.Apply("hmac", value.String(a.Text), value.String(a.Secret), value.String(a.Signature))
		}),
		call.Declare("hashutil.github_signature", "Reports whether a signature such as `sha1=...` is a text's HMAC.", githubSignature),
	}
}

type textArgs struct {
	Text string `arg:"instr" doc:"The text."`
}

func filter(name string) func(*minion.Context, *textArgs) (value.Value, error) {
	return func(_ *minion.Context, a *textArgs) (value.Value, error) {
		return filters.Apply(name, value.String(a.Text))
	}
}

type algorithm struct {
	Name string `arg:"checksum=md5" doc:"The hash, such as sha256."`
}

func (a algorithm) of(content files.Content) (value.Value, error) {
	sum, err := content.Hash(a.Name)
	return value.String(sum), err
}

type digestArgs struct {
	textArgs
	algorithm
}

func digest(_ *minion.Context, a *digestArgs) (value.Value, error) { return a.of(files.Text(a.Text)) }

type digestFileArgs struct {
	Path string `arg:"infile" doc:"The file."`
	algorithm
}

func digestFile(c *minion.Context, a *digestFileArgs) (value.Value, error) {
	info, err := files.Stat(c.Host, a.Path)
	if err == nil && !info.Is(files.Regular) {
		err = system.Missing("File path '%s' not found.", a.Path)
	}
	if err != nil {
		return nil, err
	}
	return a.of(files.ContentOf(c.Host, a.Path, info))
}

func inLines(data []byte) value.Value {
	const bytesPerLine = 57
	var text strings.Builder
	for line := range slices.Chunk(data, bytesPerLine) {
		text.WriteString(base64.StdEncoding.EncodeToString(line) + "\n")
	}
	return value.String(text.String())
}

func encodeText(_ *minion.Context, a *textArgs) (value.Value, error) {
	return inLines([]byte(a.Text)), nil
}

type fileArgs struct {
	Path string `arg:"fname" doc:"The file."`
}

func encodeFile(c *minion.Context, a *fileArgs) (value.Value, error) {
	data, err := files.ReadFile(c.Host, a.Path)
	return inLines(data), err
}

type decodeFileArgs struct {
	textArgs
	Path string `arg:"outfile" doc:"The file to write."`
}

func decodeFile(c *minion.Context, a *decodeFileArgs) (value.Value, error) {
	decoded, err := filters.Apply("base64_decode", value.String(a.Text))
	var data string
	if err != nil || call.Unpack(&data, decoded) != nil {
		return nil, err
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		return value.True, files.Write(w, a.Path, files.Text(data), files.Attrs{})
	})
}

type signArgs struct {
	Text   string `arg:"string" doc:"The text."`
	Secret string `arg:"shared_secret" doc:"The key."`
}

type verifyArgs struct {
	signArgs
	Signature string `arg:"challenge_hmac" doc:"The signature to check."`
}

func githubSignature(_ *minion.Context, a *verifyArgs) (value.Value, error) {
	name, signature, _ := strings.Cut(a.Signature, "=")
	if _, err := files.NewHash(name); err != nil {
		return nil, err
	}
	mac := hmac.New(func() hash.Hash {
		h, _ := files.NewHash(name)
		return h
	}, []byte(a.Secret))
	mac.Write([]byte(a.Text))
	return value.Bool(hmac.Equal([]byte(hex.EncodeToString(mac.Sum(nil))), []byte(signature))), nil
}
