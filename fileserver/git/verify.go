package git

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"pinch/fileserver"
)

// verify follows a ref in the store to its commit, and holds that to the pin
// and the keys. No verdict is ever stored.
func (r *repository) verify(q *request, name string, h held) (*snapshot, error) {
	tag, commit, id, err := r.store.peel(h.id)
	if err != nil {
		return nil, fmt.Errorf("'%s': %w", q.ref, err)
	}
	if digits, ok := strings.CutPrefix(name, commitKey); ok && !strings.HasPrefix(h.id.String(), digits) {
		return nil, errDamaged
	}
	if q.pin != "" && q.pin != id.String() {
		return nil, fmt.Errorf("'%s' is commit %s, but it is pinned to %s", q.ref, id, q.pin)
	}
	revision := &fileserver.Revision{Remote: r.at.shown, Ref: q.ref, Commit: id.String()}
	if q.keys != nil {
		if revision.Signer, err = q.signer(name, tag, commit); err != nil {
			return nil, fmt.Errorf("cannot trust '%s' (commit %s): %w", q.ref, id, err)
		}
	}
	top, err := firstLink(commit, "tree")
	return &snapshot{repository: r, held: h, store: r.store, top: top, revision: revision}, err
}

// peel returns the outermost tag, if there is one, and the commit under it.
func (s *store) peel(id objectID) (tag, commit []byte, _ objectID, err error) {
	for {
		o, err := s.get(id)
		if err != nil {
			return nil, nil, id, err
		}
		if o.kind != plumbing.TagObject && o.kind != plumbing.CommitObject {
			return nil, nil, id, fmt.Errorf("it is a %s, not a commit", o.kind)
		}
		data, err := o.bytes()
		if err != nil || o.kind == plumbing.CommitObject {
			return tag, data, id, err
		}
		if tag == nil {
			tag = data
		}
		if id, err = firstLink(data, "object"); err != nil {
			return nil, nil, id, err
		}
	}
}

// signer names the trusted key that signed the tag, or else the commit.
func (q *request) signer(name string, tag, commit []byte) (string, error) {
	var faults []string
	check := func(what string, signed, signature []byte) (string, bool) {
		if len(signature) == 0 {
			faults = append(faults, "the "+what+" is not signed")
			return "", false
		}
		signer, err := q.keys.Verify(bytes.NewReader(signed), signature, "git")
		if err != nil {
			faults = append(faults, "the "+what+": "+err.Error())
		}
		return signer, err == nil
	}
	if tag != nil {
		signed, signature, ownName := splitTag(tag)
		// Otherwise an old release, with its true signature, could be served under a new name.
		if len(signature) > 0 && ownName != shortName(name) && !strings.HasPrefix(name, commitKey) {
			return "", fmt.Errorf("the tag was signed under the name '%s'", ownName)
		}
		if signer, ok := check("tag", signed, signature); ok {
			return signer, nil
		}
	}
	signed, signature := splitCommit(commit)
	if signer, ok := check("commit", signed, signature); ok {
		return signer, nil
	}
	return "", errors.New(strings.Join(faults, "; "))
}
