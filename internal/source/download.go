package source

import (
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"os"

	"pinch/fileserver/web"
	"pinch/internal/minion"
	"pinch/internal/system/files"
)

// Read returns a small source, such as a key, and leaves nothing in the cache.
func Read(c *minion.Context, spec Spec) (string, error) {
	if !web.IsURL(spec.URL) {
		f, err := Get(c, spec)
		if err != nil {
			return "", err
		}
		return f.Text(c)
	}
	want, err := spec.Digest(c)
	if err != nil {
		return "", err
	}
	response, err := request(c, spec, "")
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := web.ReadLimited(response.Body, int64(c.Host.Limits.SourceSize))
	if err != nil {
		return "", downloadFailure(spec, err)
	}
	return text, want.check(spec.URL, files.Text(text))
}

// Text returns the whole of a small file.
func (f *File) Text(c *minion.Context) (string, error) {
	if err := c.Renderer.CheckSize(web.Redact(f.URL), f.Content.Size()); err != nil {
		return "", err
	}
	return f.Content.ReadAll()
}

// ErrDownload is in the error of a download that did not arrive.
var ErrDownload = errors.New("cannot download")

func downloadFailure(spec Spec, err error) error {
	return fmt.Errorf("%w %s: %w", ErrDownload, web.Redact(spec.URL), err)
}

func isCarried(c *minion.Context, url string) bool { return c.Carried != nil && c.Carried(url) != nil }

// send lets a bundle answer for the downloads that it holds.
func send(c *minion.Context, r web.Request) (*http.Response, error) {
	if !isCarried(c, r.URL) {
		return web.Do(c.Host.Context, c.Config.Opts, r)
	}
	file := c.Carried(r.URL)
	body, err := file.Open()
	return &http.Response{StatusCode: http.StatusOK, ContentLength: file.Info.Size(), Body: body}, err
}

// request returns the whole file, or the news that etag is still current.
func request(c *minion.Context, spec Spec, etag string) (*http.Response, error) {
	r := web.Request{URL: spec.URL, Insecure: spec.Insecure}
	if etag != "" {
		r.Header = http.Header{"If-None-Match": {etag}}
	}
	response, err := send(c, r)
	if err != nil {
		return nil, downloadFailure(spec, err)
	}
	code := response.StatusCode
	// Other successes, such as "202 Accepted" and "204 No Content", do not bring the file.
	if code == http.StatusOK || code == http.StatusNonAuthoritativeInfo || code == http.StatusNotModified && etag != "" {
		return response, nil
	}
	_ = response.Body.Close()
	return nil, downloadFailure(spec, &web.StatusError{Code: code})
}

func cachedFile(address, path string) *File {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return &File{URL: address, Content: files.OnDisk(path, info.Size()), path: path}
}

func download(c *minion.Context, spec Spec, want *Digest) (*File, error) {
	if err := spec.CheckHashed(); err != nil {
		return nil, err
	}
	path := CachePath(c, spec.URL)
	cached := cachedFile(spec.URL, path)
	var etag []byte
	switch {
	case cached == nil || want.check(spec.URL, cached.Content) != nil:
	case want == nil && isCarried(c, spec.URL):
	case want == nil && spec.UseEtag:
		etag, _ = os.ReadFile(path + etagSuffix)
	case want != nil || spec.SkipVerify:
		return cached, nil
	}
	response, err := request(c, spec, string(etag))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified {
		return cached, nil
	}
	if err := storeBody(c, spec, want, response, path); err != nil {
		return nil, err
	}
	if cached = cachedFile(spec.URL, path); cached == nil {
		return nil, downloadFailure(spec, errors.New("another process removed it from the cache"))
	}
	if spec.UseEtag {
		err = Store(c, path+etagSuffix, files.Text(response.Header.Get("Etag")))
	}
	return cached, err
}

// storeBody hashes as it writes, so a wrong or cut download never gets its name.
func storeBody(c *minion.Context, spec Spec, want *Digest, response *http.Response, path string) error {
	body := &checkedBody{ReadCloser: response.Body, spec: spec, want: want}
	if want != nil {
		body.sum, _ = files.NewHash(want.Algorithm) // ParseDigest knows no other algorithm.
	}
	err := Store(c, path, files.Stream(response.ContentLength, func() (io.ReadCloser, error) { return body, nil }))
	if body.failure != nil {
		return body.failure
	}
	return err
}

// checkedBody fails at its end unless it had the wanted hash.
type checkedBody struct {
	io.ReadCloser
	spec    Spec
	want    *Digest
	sum     hash.Hash
	failure error
}

func (b *checkedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.want != nil {
		b.sum.Write(p[:n])
	}
	switch atEnd := err == io.EOF; { // A wrapped EOF is a cut connection.
	case atEnd && b.want != nil:
		b.failure = b.want.compare(b.spec.URL, hex.EncodeToString(b.sum.Sum(nil)))
	case !atEnd && err != nil:
		b.failure = downloadFailure(b.spec, errors.New(err.Error()))
	}
	if b.failure != nil {
		return n, b.failure
	}
	return n, err
}

// CheckHashed refuses a download that needs a hash and has none.
func (s Spec) CheckHashed() error {
	if web.IsURL(s.URL) && s.Hash == "" && s.NeedHash && !s.SkipVerify && !s.UseEtag {
		return fmt.Errorf("Unable to verify upstream hash of source file %s, please set source_hash or set skip_verify to True", web.Redact(s.URL))
	}
	return nil
}
