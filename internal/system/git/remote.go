package git

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
)

// Refs are the references of a repository.
type Refs struct {
	// IDs has the object of each reference, and under NAME^{} the commit of an annotated tag.
	IDs map[string]string
	// Default is the branch of HEAD, or "".
	Default string
}

// OwnRefs lists the repository's own, with no Default. Asking it as a remote would
// fail in another user's checkout, since safe.directory does not cover its ".git".
func (r Repo) OwnRefs(h *system.Host) (Refs, error) {
	listed, err := r.Ask(h, "show-ref", "--head", "--dereference")
	refs := Refs{IDs: map[string]string{}}
	for line := range strings.SplitSeq(listed, "\n") {
		if id, name, ok := strings.Cut(line, " "); ok {
			refs.IDs[name] = id
		}
	}
	return refs, system.Unforeseen(err)
}

// ListRefs asks a remote.
func (r Repo) ListRefs(h *system.Host, address string) (Refs, error) {
	listed, err := r.Ask(h, "ls-remote", "--symref", "--", address)
	refs := Refs{IDs: map[string]string{}}
	for line := range strings.SplitSeq(listed, "\n") {
		id, name, ok := strings.Cut(line, "\t")
		if branch, symbolic := strings.CutPrefix(id, "ref: refs/heads/"); symbolic && name == "HEAD" {
			refs.Default = branch
		} else if ok && !strings.HasPrefix(id, "ref: ") {
			refs.IDs[name] = id
		}
	}
	return refs, system.Unforeseen(err) // An earlier state may bring the repository, a key or the network.
}

// Revision is what a user's "rev" means in a remote.
type Revision struct {
	// Commit may be abbreviated. Branch and Tag are "" unless it is one.
	Commit, Branch, Tag string
}

// Find looks up HEAD, a branch, a tag or a commit.
func (refs Refs) Find(rev string) (Revision, error) {
	tag := "refs/tags/" + rev
	switch {
	case rev == "HEAD":
		return Revision{Commit: refs.IDs[rev], Branch: refs.Default}, nil
	case refs.IDs["refs/heads/"+rev] != "":
		return Revision{Commit: refs.IDs["refs/heads/"+rev], Branch: rev}, nil
	case refs.IDs[tag] != "":
		return Revision{Commit: cmp.Or(refs.IDs[tag+"^{}"], refs.IDs[tag]), Tag: rev}, nil
	case len(rev) >= 4 && strings.Trim(strings.ToLower(rev), "0123456789abcdef") == "":
		return Revision{Commit: strings.ToLower(rev)}, nil
	}
	return Revision{}, fmt.Errorf("the remote repository has no branch or tag %q", rev)
}

// Lacking returns the names under a prefix, such as "refs/tags/", that refs has and other does not.
func (refs Refs) Lacking(other Refs, prefix string) (names []string) {
	for ref := range refs.IDs {
		if name, ok := strings.CutPrefix(ref, prefix); ok && other.IDs[ref] == "" && !strings.HasSuffix(ref, "^{}") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
