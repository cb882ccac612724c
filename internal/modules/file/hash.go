package file

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

func hash(c *minion.Context, path, algorithm string) (value.Value, error) {
	content, err := contentOf(c, path)
	if err != nil {
		return nil, err
	}
	sum, err := content.Hash(algorithm)
	return value.String(sum), err
}

type hashArgs struct {
	pathArgs
	Form string       `arg:"form='sha256'" doc:"The algorithm."`
	_    call.Ignored `arg:"chunk_size=65536"`
}

func getHash(c *minion.Context, a *hashArgs) (value.Value, error) { return hash(c, a.path(c), a.Form) }

func getSum(c *minion.Context, a *hashArgs) (value.Value, error) {
	if !files.IsFile(c.Host, a.path(c)) {
		return value.String("File not found"), nil
	}
	return getHash(c, a)
}

func checkHash(c *minion.Context, a *struct {
	pathArgs
	Hash string `arg:"file_hash" doc:"A sum, 'type=sum' or 'type:sum'."`
},
) (value.Value, error) {
	algorithm, want, typed := strings.Cut(strings.Replace(a.Hash, ":", "=", 1), "=")
	if !typed {
		digest, err := source.ParseDigest(a.Hash)
		if err != nil {
			return nil, err
		}
		algorithm, want = digest.Algorithm, a.Hash
	}
	sum, err := hash(c, a.path(c), algorithm)
	return value.Bool(strings.EqualFold(value.Str(sum), want)), err
}
