package minion

import "pinch/fileserver"

// PillarFolder returns a folder that an external pillar names: the one on disk, or a bundle's copy.
func (c *Context) PillarFolder(path string) (fileserver.Root, error) {
	if c.CarriedFolder != nil {
		return c.CarriedFolder(path)
	}
	return fileserver.Dir(path), nil
}
