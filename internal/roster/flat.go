package roster

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render"
)

// readFlat reads the file, and then those of the folder beside it. A later entry replaces an earlier one.
func readFlat(c *minion.Context, file string) (entries []*Entry, err error) {
	more, _ := filepath.Glob(file + ".d/*") // A malformed pattern matches nothing.
	more = slices.DeleteFunc(more, func(path string) bool {
		return files.IsDir(c.Host, path) || strings.HasPrefix(filepath.Base(path), ".") || strings.HasSuffix(path, "~") ||
			slices.Contains([]string{".bak", ".orig", ".dpkg-old", ".dpkg-dist", ".rpmnew", ".rpmsave"}, filepath.Ext(path))
	})
	positions := map[string]int{}
	for _, path := range append([]string{file}, more...) {
		found, err := readFlatFile(c, path)
		if errors.Is(err, errNoFile) && len(more) > 0 {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, entry := range found {
			if i, known := positions[entry.ID]; known {
				entries[i] = entry
			} else {
				positions[entry.ID], entries = len(entries), append(entries, entry)
			}
		}
	}
	return entries, nil
}

var errNoFile = errors.New("there is no roster")

func readFile(path string) (*diag.Source, error) {
	source, err := diag.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w at %s; --roster-file names another", errNoFile, path)
	}
	return source, err
}

func readFlatFile(c *minion.Context, path string) (entries []*Entry, err error) {
	source, err := readFile(path)
	if err != nil {
		return nil, err
	}
	document, err := c.WithPillar(value.NewDict()).RenderData("", &render.Template{Source: source})
	if err != nil {
		return nil, err
	}
	hosts, ok := document.Value.(*value.Dict)
	if !ok && value.Truth(document.Value) {
		return nil, diag.Errorf(source.At(0), "a roster must hold lines of the form 'ID: {host: ADDRESS}', and this is one %s", document.Value.TypeName())
	}
	for key, written := range hosts.All() {
		entry := &Entry{ID: value.Str(key), place: func(field ...string) diag.Pos {
			if document.Locator == nil {
				return source.At(0)
			}
			return cmp.Or(document.Locate(append([]string{value.Str(key)}, field...)...), source.At(0))
		}}
		switch written := written.(type) {
		case *value.Dict:
			entry.fields = written
		case value.String:
			entry.fields = value.NewDict().Set("host", written)
			if user, address, found := strings.Cut(string(written), "@"); found {
				entry.fields.Set("user", value.String(user)).Set("host", value.String(address))
			}
		case value.NoneType:
		default:
			entry.malformed = fmt.Errorf("expected an address or a dictionary, got %s", written.TypeName())
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
