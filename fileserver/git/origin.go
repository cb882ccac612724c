package git

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// origin is a repository to fetch from.
type origin interface {
	// list returns the branches and tags, by their whole names.
	list() (refs, error)
	// fetch gets some commits or tags, or with none the whole history. It may
	// keep a file at spool.
	fetch(wants []objectID, spool string) (*fetched, error)
}

type refs map[string]objectID

func (r refs) add(name string, id objectID) {
	if (strings.HasPrefix(name, branches) || strings.HasPrefix(name, tags)) && !strings.ContainsAny(name, " \n") {
		r[name] = id
	}
}

const branches, tags = "refs/heads/", "refs/tags/"

// unreachableError says that a repository did not answer. Only then may the
// cache stand in for it: a refusal must be seen.
type unreachableError struct{ error }

func (e unreachableError) Unwrap() error { return e.error }

var errSHA256 = errors.New("it uses SHA-256 object names, which pinch does not read")

// fetched holds objects on their way to the store.
type fetched struct {
	io.Closer
	find func(objectID) (plumbing.EncodedObject, error)
	// withPrefix returns the IDs that may start with some hex digits.
	withPrefix func(digits string) ([]objectID, error)
}

func (f *fetched) get(id objectID) (*object, error) {
	found, err := f.find(id)
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil, fmt.Errorf("it does not have the object %s", id)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the object %s: %w", id, err)
	}
	return &object{kind: found.Type(), size: found.Size(), open: found.Reader}, nil
}

// expand returns the one commit that an abbreviated ID stands for.
func (f *fetched) expand(digits string) (objectID, error) {
	candidates, err := f.withPrefix(digits)
	var commits []objectID
	for _, id := range candidates {
		if strings.HasPrefix(id.String(), digits) {
			if o, err := f.get(id); err == nil && o.kind == plumbing.CommitObject {
				commits = append(commits, id)
			}
		}
	}
	switch {
	case err != nil:
		return objectID{}, err
	case len(commits) == 0:
		return objectID{}, errNoSuchRef
	case len(commits) > 1:
		return objectID{}, fmt.Errorf("%d commits start with %s", len(commits), digits)
	}
	return commits[0], nil
}

// readPack saves a packfile at spool, and indexes it.
func readPack(pack io.Reader, spool string) (_ *fetched, err error) {
	folder := osfs.New(filepath.Dir(spool))
	file, err := folder.OpenFile(filepath.Base(spool), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = file.Close()
		}
	}()
	if _, err := io.Copy(file, pack); err != nil {
		return nil, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	var indexer idxfile.Writer
	parser, err := packfile.NewParser(packfile.NewScanner(file), &indexer)
	if err == nil {
		_, err = parser.Parse()
	}
	if err != nil {
		return nil, fmt.Errorf("its pack is damaged or cut short: %w", err)
	}
	index, err := indexer.Index()
	if err != nil {
		return nil, err
	}
	reader := packfile.NewPackfile(index, folder, file, 0)
	return &fetched{reader, reader.Get, func(string) (ids []objectID, err error) {
		entries, err := index.Entries()
		for err == nil {
			var entry *idxfile.Entry
			if entry, err = entries.Next(); err == nil {
				ids = append(ids, entry.Hash)
			} else if errors.Is(err, io.EOF) {
				return ids, nil
			}
		}
		return nil, err
	}}, nil
}
