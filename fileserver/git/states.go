package git

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"pinch/fileserver"
	"pinch/internal/value"
)

// States is the backend gitfs.
type States struct {
	client *Client
	// remotes reads the options on first use, so that a call which needs no file pays nothing.
	remotes func() ([]*stateRemote, error)

	mu   sync.Mutex
	envs map[string]func() ([]fileserver.Root, error)
}

// States returns the backend that serves gitfs_remotes. Faults in the options
// go through locate, which gives them a place.
func (c *Client) States(locate func(error) error) *States {
	return &States{client: c, envs: map[string]func() ([]fileserver.Root, error){}, remotes: sync.OnceValues(func() (remotes []*stateRemote, err error) {
		for _, item := range value.Items(c.Opts.Get("gitfs_remotes")) {
			r, err := c.stateRemote(item)
			if err != nil {
				return nil, locate(err)
			}
			remotes = append(remotes, r)
		}
		return remotes, nil
	})}
}

// Envs names the environments of all remotes.
func (s *States) Envs() ([]string, error) {
	remotes, err := s.remotes()
	var envs []string
	for _, r := range remotes {
		more, err := r.names()
		if err != nil {
			return nil, err
		}
		envs = append(envs, more...)
	}
	slices.Sort(envs)
	return slices.Compact(envs), err
}

// Roots fetches and verifies an environment, once.
func (s *States) Roots(env string) ([]fileserver.Root, error) {
	s.mu.Lock()
	open := s.envs[env]
	if open == nil {
		open = sync.OnceValues(func() ([]fileserver.Root, error) { return s.open(env) })
		s.envs[env] = open
	}
	s.mu.Unlock()
	roots, err := open()
	return roots, cmp.Or(err, s.client.Err())
}

func (s *States) open(env string) (roots []fileserver.Root, err error) {
	remotes, err := s.remotes()
	found, faults := make([][]fileserver.Root, len(remotes)), make([]error, len(remotes))
	var fetching sync.WaitGroup
	const mostAtOnce = 8 // sshd starts to drop connections at ten that have not logged in.
	turns := make(chan struct{}, mostAtOnce)
	for i, r := range remotes {
		turns <- struct{}{}
		fetching.Go(func() {
			found[i], faults[i] = r.root(env)
			<-turns
		})
	}
	fetching.Wait()
	return slices.Concat(found...), cmp.Or(err, errors.Join(faults...))
}
