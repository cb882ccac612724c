package minion

import (
	"path/filepath"

	"pinch/internal/call"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Rooted is the argument of a function that can work on another root file system.
type Rooted struct {
	Root string `arg:"root=None" doc:"The folder of another root file system to work on."`
}

// RootFolder returns the argument.
func (r Rooted) RootFolder() string { return r.Root }

// StrictlyRooted is Rooted for a change to accounts. As in Salt, an empty root
// fails there: it comes from an unset variable, and must not stand for this host.
type StrictlyRooted struct {
	Root *string `arg:"root=None" doc:"The folder of another root file system to work on."`
}

type strictRoot interface {
	enter(*Context) (*Context, error)
}

func (r StrictlyRooted) enter(c *Context) (*Context, error) {
	if r.Root == nil {
		return c, nil
	}
	if *r.Root == "" {
		return nil, call.BadArgument("root", "root is empty; leave it out to change this host's accounts")
	}
	return c.In(*r.Root)
}

// In returns the context of a call that concerns the root file system in a folder. "" is this host's.
func (c *Context) In(root string) (*Context, error) {
	if root == "" {
		return c, nil
	}
	if !filepath.IsAbs(root) || !files.IsDir(c.Host, root) {
		return nil, call.BadArgument("root", "the root %s is not the absolute path of a folder", root)
	}
	inner, host := *c, *c.Host
	inner.Host, host.Root = &host, filepath.Clean(root)
	return &inner, nil
}

// DeclareRooted declares a function that heeds the argument root, if it has that.
func DeclareRooted[A any](name, doc string, fn func(*Context, A) (value.Value, error)) *Function {
	return call.Declare(name, doc, func(c *Context, a A) (_ value.Value, err error) {
		switch rooted := any(a).(type) {
		case interface{ RootFolder() string }:
			c, err = c.In(rooted.RootFolder())
		case strictRoot:
			c, err = rooted.enter(c)
		}
		if err != nil {
			return nil, err
		}
		return fn(c, a)
	})
}
