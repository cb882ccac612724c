package git

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"pinch/internal/diag"
	"pinch/internal/trust"
)

// request names a commit, and says what must hold of it.
type request struct {
	ref string
	// kinds are "branch", "tag" and "sha", in the order in which to try them.
	kinds []string
	pin   string
	keys  *trust.Keys
}

const commitKey = "commit/"

// isWholeCommit is true of a request that no branch or tag may answer in its place.
func (q *request) isWholeCommit() bool { return isWholeID(q.ref) && slices.Contains(q.kinds, "sha") }

// names returns what the ref may be, in order.
func (q *request) names() (names []string) {
	const shortestID = 7
	for _, kind := range q.kinds {
		switch {
		case kind == "sha" && isHex(q.ref) && len(q.ref) >= shortestID && len(q.ref) <= 2*idLength:
			names = append(names, commitKey+strings.ToLower(q.ref))
		case q.isWholeCommit():
		case kind == "branch" && !strings.HasPrefix(q.ref, tags):
			names = append(names, branches+strings.TrimPrefix(q.ref, branches))
		case kind == "tag" && !strings.HasPrefix(q.ref, branches):
			names = append(names, tags+strings.TrimPrefix(q.ref, tags))
		}
	}
	return names
}

// key is a name in the store. A pinned ref has its own, so that it stays when
// another run follows the same ref.
func (q *request) key(name string) string {
	if q.pin == "" || strings.HasPrefix(name, commitKey) {
		return name
	}
	return "pin/" + q.pin + "/" + name
}

// checkout returns the commit that a request names, fetched and verified.
// If it must fetch, it also fetches the names in also.
func (r *repository) checkout(q *request, also []string) (*snapshot, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known, fault := r.fromCacheAlone(q)
	if known != nil {
		return known, nil
	}
	if err := r.list(); err != nil {
		return nil, errors.Join(fault, err)
	}
	name, err := r.choose(q)
	if err != nil {
		return nil, err
	}
	if r.offline != nil {
		return r.whileOffline(q, name)
	}
	items := r.items(q, name, also)
	for again := false; ; again = true {
		if err = r.hold(items, again); err != nil && len(items) > 1 {
			items = items[:1] // Another ref's fault is not this one's.
			err = r.hold(items, again)
		}
		if errors.Is(err, errNoSuchRef) {
			return nil, r.noSuchRef(q)
		} else if err != nil {
			return nil, fmt.Errorf("cannot fetch '%s': %w", q.ref, err)
		}
		s, err := r.verify(q, name, items[0])
		if again || !errors.Is(err, errDamaged) {
			return s, err
		}
		r.warnOfDamage(err)
	}
}

// fromCacheAlone answers a request that only one commit can satisfy. It gives
// the reason if the cache holds an answer that does not do.
func (r *repository) fromCacheAlone(q *request) (s *snapshot, fault error) {
	if q.pin == "" && !q.isWholeCommit() {
		return nil, nil
	}
	for _, name := range q.names() {
		for _, key := range []string{q.key(name), name} {
			if id, ok := r.cached().lookUp(key); ok {
				s, err := r.verify(q, name, held{key, id})
				if err == nil {
					return s, nil
				}
				fault = cmp.Or(fault, err)
			}
		}
	}
	return nil, fault
}

func (r *repository) choose(q *request) (string, error) {
	found := slices.DeleteFunc(q.names(), func(name string) bool {
		_, listed := r.listed[name]
		return !listed && !strings.HasPrefix(name, commitKey)
	})
	switch {
	case len(found) == 0:
		return "", r.noSuchRef(q)
	// Whoever may create a branch could hide a protected tag behind an older signed commit.
	case len(found) > 1 && !strings.HasPrefix(found[0], commitKey) && !strings.HasPrefix(found[1], commitKey) && q.keys != nil && q.pin == "":
		return "", fmt.Errorf("'%s' is both a branch and a tag; write %s or %s", q.ref, found[0], found[1])
	}
	return found[0], nil
}

type noSuchRefError struct{ message string }

func (e noSuchRefError) Error() string { return e.message }
func (e noSuchRefError) Unwrap() error { return errNoSuchRef }

func (r *repository) noSuchRef(q *request) error {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(r.listed)) {
		names = append(names, shortName(name))
	}
	const mostShown = 5
	kinds := strings.Replace(strings.Join(q.kinds, " or "), " or ", ", ", len(q.kinds)/3)
	message := "it has no " + strings.Replace(kinds, "sha", "commit", 1) + " '" + q.ref + "'"
	switch hint := diag.DidYouMean(q.ref, names); {
	case hint != "":
		message += "; " + hint
	case len(names) == 0:
		message += "; it is empty"
	case len(names) <= mostShown:
		message += "; it has " + strings.Join(names, ", ")
	}
	return errors.Join(noSuchRefError{message}, r.offline)
}

func shortName(name string) string {
	if rest, ok := strings.CutPrefix(name, branches); ok {
		return rest
	}
	return strings.TrimPrefix(name, tags)
}

func (r *repository) items(q *request, name string, also []string) []held {
	first := held{q.key(name), r.listed[name]}
	if digits, ok := strings.CutPrefix(name, commitKey); ok {
		if first.id, _ = r.cached().lookUp(name); isWholeID(digits) {
			first.id = plumbing.NewHash(digits)
		}
	}
	items := []held{first}
	for _, other := range also {
		if other != name {
			items = append(items, held{other, r.listed[other]})
		}
	}
	return items
}

func (r *repository) whileOffline(q *request, name string) (*snapshot, error) {
	for _, key := range []string{q.key(name), name} {
		if id, ok := r.cached().lookUp(key); ok {
			s, err := r.verify(q, name, held{key, id})
			if err != nil {
				return nil, errors.Join(err, r.offline)
			}
			r.Log.Warnf("Git remote %s: %v; using '%s' from the cache, at commit %s", r.at.shown, r.offline, q.ref, s.revision.Commit)
			return s, nil
		}
	}
	return nil, fmt.Errorf("%w; and the cache does not hold '%s'", r.offline, q.ref)
}

// repair fetches a snapshot's objects again, and returns the store that has them.
func (r *repository) repair(h held, damage error) (*store, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnOfDamage(damage)
	err := cmp.Or(r.list(), r.offline)
	if err == nil {
		err = r.hold([]held{h}, true)
	}
	if err != nil {
		return nil, fmt.Errorf("%w, and %s cannot replace it: %w", damage, r.at.shown, err)
	}
	return r.store, nil
}
