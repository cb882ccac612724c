// Package source gets the file that a "source" argument names: a salt:// URL, a
// file:// URL, an absolute path, an http(s) URL, or a list of those.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"pinch/fileserver"
	"pinch/fileserver/web"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Spec says what to get, and how to check it.
type Spec struct {
	URL string
	// Hash is source_hash in any of its forms. A salt:// file needs none.
	Hash string
	// HashName and Target, the path that the file is for, pick a line of a file of hashes.
	HashName, Target string
	// NeedHash refuses a download that has no Hash, SkipVerify or UseEtag.
	NeedHash bool
	// SkipVerify ignores Hash, and trusts a cached download.
	SkipVerify bool
	// UseEtag asks the server whether a cached download is still current.
	UseEtag bool
	// Insecure accepts any certificate.
	Insecure bool
	// Signing may be nil.
	Signing *Signing
}

// File is a source that is at hand.
type File struct {
	URL     string
	Content files.Content
	// Mode is nil for a download.
	Mode *files.Mode

	served *fileserver.File
	// path is where it lies on disk, if it does.
	path string
}

// OnDisk returns where the file lies, or "" if it is no file on disk.
func (f *File) OnDisk() string { return f.path }

// NotFoundError says that a source does not exist. It is an fs.ErrNotExist, and
// also a system.MissingError, since an earlier state may create a local file.
type NotFoundError struct{ cause error }

func (e *NotFoundError) Error() string   { return e.cause.Error() }
func (e *NotFoundError) Unwrap() []error { return []error{e.cause, fs.ErrNotExist} }

// Fetch gets a source that comes with no hash.
func Fetch(c *minion.Context, url string) (*File, error) { return Get(c, Spec{URL: url}) }

// Get finds or downloads a source, and checks its hash and signature.
func Get(c *minion.Context, spec Spec) (*File, error) {
	f, err := get(c, spec)
	if err != nil {
		return nil, err
	}
	return f, spec.Signing.checkSource(c, f)
}

func get(c *minion.Context, spec Spec) (*File, error) {
	if name, env, ok := fileserver.ParseURL(spec.URL, c.Saltenv); ok {
		served, err := c.FindFile(env, name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, &NotFoundError{fmt.Errorf("Source file %s not found in saltenv '%s'", spec.URL, env)}
		}
		if err != nil {
			return nil, err
		}
		return Served(spec.URL, served), nil
	}
	want, err := spec.Digest(c)
	if err != nil {
		return nil, err
	}
	if web.IsURL(spec.URL) {
		return download(c, spec, want)
	}
	f, err := local(c, spec.URL)
	if err != nil {
		return nil, err
	}
	return f, want.check(spec.URL, f.Content)
}

// Served returns a file of the fileserver as a source.
func Served(url string, served *fileserver.File) *File {
	f := &File{URL: url, served: served, Mode: new(modeOf(served.Info.Mode()))}
	if served.Root.OnDisk {
		f.path = served.Name()
		f.Content = files.OnDisk(f.path, served.Info.Size())
	} else {
		f.Content = files.Stream(served.Info.Size(), served.Open)
	}
	return f
}

func modeOf(mode fs.FileMode) files.Mode {
	bits := files.Mode(mode.Perm())
	for i, special := range []fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if mode&special != 0 {
			bits |= 0o1000 << i
		}
	}
	return bits
}

// LocalPath returns the path of a source on this host, if it is one.
func LocalPath(address string) (path string, ok bool) {
	if path, ok = strings.CutPrefix(address, "file://"); ok {
		if plain, err := url.PathUnescape(path); err == nil {
			path = plain
		}
		return path, true
	}
	return address, !strings.Contains(address, "://") || strings.HasPrefix(address, "/")
}

func local(c *minion.Context, address string) (*File, error) {
	path, ok := LocalPath(address)
	if !ok {
		return nil, fmt.Errorf("pinch cannot get %s: it knows salt://, file://, http:// and https://", web.Redact(address))
	}
	info, err := files.Stat(c.Host, path)
	if err != nil {
		return nil, err
	}
	if info == nil {
		return nil, &NotFoundError{system.Missing("Local file source %s does not exist", path)}
	}
	f := &File{URL: address, Content: files.ContentOf(c.Host, path, info), Mode: &info.Mode, path: path}
	if info.Size == 0 { // Files under /proc claim to be empty.
		text, err := f.Content.ReadAll()
		f.Content = files.Text(text)
		return f, err
	}
	return f, nil
}

// Choose reads a "source" argument, and returns spec with its URL set. Of a
// list it takes the first that exists; an item may be {URL: hash}.
func Choose(c *minion.Context, sources value.Value, spec Spec) (Spec, error) {
	items, isList := value.AsSlice(sources)
	if !isList {
		text, ok := sources.(value.String)
		if spec.URL = string(text); !ok {
			return spec, fmt.Errorf("a source must be text or a list, not %s", value.TypeName(sources))
		}
		return spec, nil
	}
	err := errors.New("none of the specified sources were found")
	for _, item := range items {
		candidate := spec
		if pair, ok := item.(*value.Dict); ok {
			if item, _, ok = pair.Only(); ok {
				candidate.Hash = cmp.Or(pair.Text(value.Str(item)), spec.Hash)
			}
		}
		if candidate.URL = value.Str(item); exists(c, candidate) {
			return candidate, nil
		}
		if _, isLocal := LocalPath(candidate.URL); isLocal {
			err = system.Missing("%v", err)
		}
	}
	return spec, &NotFoundError{err}
}

func exists(c *minion.Context, spec Spec) bool {
	if name, env, ok := fileserver.ParseURL(spec.URL, c.Saltenv); ok {
		_, err := c.Files.Find(env, name)
		return err == nil
	}
	if path, ok := LocalPath(spec.URL); ok {
		return files.Exists(c.Host, path)
	}
	response, err := send(c, web.Request{Method: http.MethodHead, URL: spec.URL, Insecure: spec.Insecure})
	// A URL that is signed for GET, and some servers, refuse HEAD.
	if err == nil && response.StatusCode >= http.StatusBadRequest && response.StatusCode != http.StatusNotFound {
		_ = response.Body.Close()
		response, err = request(c, spec, "")
	}
	if err != nil {
		c.Log.Infof("Skipping the source %s: %v", web.Redact(spec.URL), err)
		return false
	}
	defer response.Body.Close()
	return response.StatusCode < http.StatusBadRequest
}

// InEnv returns c with another environment for salt://, unless env is "".
func InEnv(c *minion.Context, env string) *minion.Context {
	other := *c
	other.Saltenv = cmp.Or(env, c.Saltenv)
	return &other
}
