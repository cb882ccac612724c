package source

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"pinch/fileserver"
	"pinch/fileserver/web"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
)

// InCache returns the path of parts under the cache folder. No part can lead out of it.
func InCache(c *minion.Context, parts ...string) string {
	joined := c.Config.CacheDir
	for _, part := range parts {
		joined = filepath.Join(joined, path.Clean("/"+part))
	}
	return joined
}

// CachePath returns where the cache keeps, or would keep, a source.
func CachePath(c *minion.Context, address string) string {
	if name, env, ok := fileserver.ParseURL(address, c.Saltenv); ok {
		return InCache(c, "files", env, name)
	}
	parsed, err := url.Parse(address)
	if err != nil || !web.IsURL(address) {
		name, _ := LocalPath(address)
		return InCache(c, "localfiles", name)
	}
	name := parsed.Path
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index"
	}
	if parsed.RawQuery != "" { // A query may be long, and may hold a token.
		name += fmt.Sprintf("-%.8x", sha256.Sum256([]byte(parsed.RawQuery)))
	}
	return InCache(c, "extrn_files", c.Saltenv, strings.ReplaceAll(parsed.Host, ":", ""), name)
}

// Store writes a private file at a path in the cache. A dry run may do so too.
func Store(c *minion.Context, path string, content files.Content) error {
	return inCache(c, func(w system.Writer) error {
		if err := MakeCacheDirs(c, w, filepath.Dir(path)); err != nil {
			return err
		}
		return files.WriteWith(w, path, content, files.Options{Attrs: files.Attrs{}.WithMode(0o600), Fresh: true})
	})
}

// MakeCacheDirs creates a private folder in the cache.
func MakeCacheDirs(c *minion.Context, w system.Writer, folder string) error {
	// The folders above the cache are not pinch's to close.
	if err := files.MakeDirs(w, filepath.Dir(c.Config.CacheDir), files.Attrs{}); err != nil {
		return err
	}
	return files.MakeDirs(w, folder, files.Attrs{}.WithMode(0o700))
}

func inCache(c *minion.Context, change func(system.Writer) error) error {
	_, err := system.Write(c.Host, func(w system.Writer) (struct{}, error) { return struct{}{}, change(w) })
	return err
}

// Path returns a path from which another program can read the file. It copies
// one that is not on disk, such as a file in Git, into the cache.
func (f *File) Path(c *minion.Context) (string, error) {
	if f.path != "" {
		return f.path, nil
	}
	return f.Cache(c)
}

// Cache makes sure that the cache holds the file, and returns its path there.
func (f *File) Cache(c *minion.Context) (string, error) {
	cached := CachePath(c, f.URL)
	if f.path == cached {
		return cached, nil
	}
	if _, same, err := files.Compare(c.Host, cached, f.Content); same || err != nil {
		return cached, err
	}
	return cached, Store(c, cached, f.Content)
}

// Discard removes a download from the cache. Any other source stays.
func (f *File) Discard(c *minion.Context) {
	if !web.IsURL(f.URL) {
		return
	}
	if err := inCache(c, func(w system.Writer) error { return Forget(w, f.path) }); err != nil {
		c.Log.Warnf("%v", err)
	}
}

const etagSuffix = ".etag"

// Forget removes a file from the cache.
func Forget(w system.Writer, cached string) error {
	if err := files.Remove(w, cached+etagSuffix); err != nil {
		return err
	}
	return files.Remove(w, cached)
}
