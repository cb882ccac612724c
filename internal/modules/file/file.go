// Package file is the file execution module.
package file

import (
	"fmt"
	"path/filepath"
	"slices"

	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
)

// Functions declares the file functions.
func Functions() []*minion.Function {
	return slices.Concat(pathFunctions(), infoFunctions(), readFunctions(), editFunctions(), changeFunctions(), sourceFunctions(), managedFunctions())
}

type pathArgs struct {
	Path string `arg:"path" doc:"The path."`
}

func (a *pathArgs) path(c *minion.Context) string { return owner.ExpandHome(c.Host, a.Path) }

func absolute(c *minion.Context, path string) (string, error) {
	if path = owner.ExpandHome(c.Host, path); !filepath.IsAbs(path) {
		return "", fmt.Errorf("the path must be absolute: %s", path)
	}
	return path, nil
}

// existing describes a path that must be there.
func existing(c *minion.Context, path string) (*files.Info, error) {
	info, err := files.Stat(c.Host, path)
	if info == nil && err == nil {
		err = system.Missing("File not found: %s", path)
	}
	return info, err
}
