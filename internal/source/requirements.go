package source

import (
	"strings"

	"pinch/internal/minion"
	"pinch/internal/system/pip"
)

// Requirements reads pip's requirements files. A relative path starts at folder.
func Requirements(c *minion.Context, addresses []string, folder string) (lists []pip.File, err error) {
	for _, address := range addresses {
		if !strings.Contains(address, "://") && !strings.HasPrefix(address, "/") {
			address = folder + "/" + address
		}
		var list pip.File
		if path, local := LocalPath(address); local {
			list.Path = path
		}
		if list.Text, err = Read(c, Spec{URL: address}); err != nil {
			return nil, err
		}
		lists = append(lists, list)
	}
	return lists, nil
}
