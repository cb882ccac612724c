package mine

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system/files"
)

// folderStore keeps each key as a file under the cache folder.
type folderStore struct{}

func (folderStore) String() string { return "the cache folder" }

func pathOf(c *minion.Context, key string) string {
	return source.InCache(c, strings.TrimPrefix(key, "pinch/"))
}

func (folderStore) get(c *minion.Context, key string) ([]byte, error) {
	data, err := os.ReadFile(pathOf(c, key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (s folderStore) all(c *minion.Context, folder string) (map[string][]byte, error) {
	entries, err := os.ReadDir(pathOf(c, folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	found := map[string][]byte{}
	for _, entry := range entries {
		if key := folder + entry.Name(); hostOf(folder, key) != "" && !entry.IsDir() {
			if found[key], err = s.get(c, key); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

func (folderStore) apply(c *minion.Context, changes []change) (err error) {
	for _, each := range changes {
		if each.data != nil {
			err = source.Store(c, pathOf(c, each.key), files.Text(string(each.data)))
		} else if err = os.Remove(pathOf(c, each.key)); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (folderStore) policy(*minion.Context, []string) string {
	return "# The cache folder is private to its user, so it needs no rules."
}
