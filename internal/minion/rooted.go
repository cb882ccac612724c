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
		if rooted, ok := any(a).(interface{ RootFolder() string }); ok {
			if c, err = c.In(rooted.RootFolder()); err != nil {
				return nil, err
			}
		}
		return fn(c, a)
	})
}
