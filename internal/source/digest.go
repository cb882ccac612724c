package source

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"pinch/fileserver/web"
	"pinch/internal/minion"
	"pinch/internal/system/files"
)

// Digest is a hash that a file must have. A nil *Digest accepts any file.
type Digest struct {
	Algorithm string
	// Sum is lower-case hexadecimal.
	Sum string
}

// algorithmOf names the algorithm whose sums are as long as text, if text is one.
func algorithmOf(text string) string {
	if strings.Trim(text, "0123456789abcdefABCDEF") != "" {
		return ""
	}
	return map[int]string{32: "md5", 40: "sha1", 56: "sha224", 64: "sha256", 96: "sha384", 128: "sha512"}[len(text)]
}

// ParseDigest reads a sum, or "type=sum".
func ParseDigest(text string) (*Digest, error) {
	named, sum, typed := strings.Cut(text, "=")
	if !typed {
		sum = text
	}
	named, sum = strings.ToLower(strings.TrimSpace(named)), strings.ToLower(strings.TrimSpace(sum))
	algorithm := algorithmOf(sum)
	if algorithm == "" {
		return nil, fmt.Errorf("the hash '%s' is not valid: give a sum of md5, sha1, sha224, sha256, sha384 or sha512, "+
			"with or without 'type=', or the path or URL of a file of hashes", web.Redact(text))
	}
	if typed && named != algorithm {
		return nil, fmt.Errorf("the hash '%s' has the length of %s, not of %s", sum, algorithm, named)
	}
	return &Digest{algorithm, sum}, nil
}

// Digest returns the hash that the spec demands, reading a file of hashes if it names one.
func (s Spec) Digest(c *minion.Context) (*Digest, error) {
	if s.Hash == "" || s.SkipVerify {
		return nil, nil
	}
	if !strings.HasPrefix(s.Hash, "/") && !strings.Contains(s.Hash, "://") {
		return ParseDigest(s.Hash)
	}
	list, err := Read(c, Spec{URL: s.Hash, Insecure: s.Insecure})
	if err != nil {
		return nil, fmt.Errorf("cannot get the source hash: %w", err)
	}
	if list, err = s.Signing.signedPart(c, list); err != nil {
		return nil, err
	}
	digest := FindDigest(list, s.HashName, s.Target, s.URL)
	if digest == nil {
		return nil, fmt.Errorf("%s holds no hash", web.Redact(s.Hash))
	}
	return digest, nil
}

// FindDigest picks from a file of hashes the line for the first of names that
// has one, and else the first hash. A name may be a path or a URL.
func FindDigest(list string, names ...string) *Digest {
	var best *Digest
	bestRank := len(names)
	for line := range strings.Lines(strings.TrimPrefix(list, "\ufeff")) {
		digest := digestIn(line)
		if digest == nil {
			continue
		}
		if best == nil {
			best = digest
		}
		for rank, name := range names[:bestRank] {
			if name != "" && lineNames(strings.TrimSpace(line), name) {
				best, bestRank = digest, rank
				break
			}
		}
	}
	return best
}

func digestIn(line string) *Digest {
	isSeparator := func(r rune) bool { return (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
	for word := range strings.FieldsFuncSeq(line, isSeparator) {
		if algorithm := algorithmOf(word); algorithm != "" {
			return &Digest{algorithm, strings.ToLower(word)}
		}
	}
	return nil
}

// lineNames knows "SUM  name", "SUM *dir/name", "name  SUM" and "SHA256 (name) = SUM".
func lineNames(line, name string) bool {
	if strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"\t") {
		return true
	}
	if address, err := url.Parse(name); err == nil && address.Scheme != "" {
		name = path.Base(address.Host + address.Path)
	} else if path.IsAbs(name) {
		name = path.Base(name)
	}
	before, ok := strings.CutSuffix(line, name)
	return ok && strings.TrimRight(before, " \t\\/*") != before || strings.Contains(line, "("+name+")")
}

// Matches reports whether content has the hash.
func (d *Digest) Matches(content files.Content) (bool, error) {
	sum, err := content.Hash(d.Algorithm)
	return sum == d.Sum, err
}

func (d *Digest) check(address string, content files.Content) error {
	if d == nil {
		return nil
	}
	sum, err := content.Hash(d.Algorithm)
	if err != nil {
		return err
	}
	return d.compare(address, sum)
}

// MismatchError says that a source does not have its hash.
type MismatchError struct {
	URL    string
	Want   Digest
	Actual string
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("Specified %s checksum for %s (%s) does not match actual checksum (%s)", e.Want.Algorithm, e.URL, e.Want.Sum, e.Actual)
}

func (d *Digest) compare(address, sum string) error {
	if sum == d.Sum {
		return nil
	}
	return &MismatchError{web.Redact(address), *d, sum}
}
