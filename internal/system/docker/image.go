package docker

import (
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

// Tagged returns an image's name with a tag: without one, a pull takes them all.
func Tagged(image string) string {
	if strings.ContainsAny(path.Base(image), ":@") {
		return image
	}
	return image + ":latest"
}

// Tag gives an image one more name.
func (e Engine) Tag(image, repository, tag string) system.Action {
	return e.Command(Images, image, "tag?"+url.Values{"repo": {repository}, "tag": {tag}}.Encode(), nil)
}

// Load reads an archive of `docker save`, and gives the name or the ID of each image.
func (e Engine) Load(w system.Writer, archive files.Content) (names []string, _ error) {
	reader, err := archive.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	printed, err := e.transfer(w, "/images/load?quiet=1", reader, http.Header{"Content-Type": {"application/x-tar"}})
	for _, found := range regexp.MustCompile(`(?m)^Loaded image(?: ID)?: (\S+)`).FindAllStringSubmatch(printed, -1) {
		names = append(names, found[1])
	}
	return names, err
}

// Save gives the archive of an image, as `docker save` does. size is a guess at its length.
func (e Engine) Save(h *system.Host, image string, size int64, compress bool) files.Content {
	return files.Stream(size, func() (io.ReadCloser, error) {
		response, err := e.open(h, http.MethodGet, Images.path(image)+"/get", nil, http.Header{})
		if err != nil {
			return nil, err
		}
		if !compress {
			return response.Body, nil
		}
		return piped(func(to io.Writer) error {
			defer response.Body.Close()
			packer := gzip.NewWriter(to)
			_, err := io.Copy(packer, response.Body)
			return cmp.Or(err, packer.Close())
		}), nil
	})
}

// piped gives what write writes. Closing it ends the writing.
func piped(write func(io.Writer) error) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(write(writer)) }()
	return reader
}

// transfer gives what the engine printed. It looks through the progress reports, where a late failure hides behind the status 200.
func (e Engine) transfer(w system.Writer, path string, body io.Reader, header http.Header) (printed string, _ error) {
	progress, err := e.send(w.Host(), http.MethodPost, path, body, header)
	for line := range strings.Lines(progress) {
		report := object(line)
		if message := report.Dict("errorDetail").Text("message"); message != "" {
			return "", errors.New("Docker: " + message)
		}
		printed += report.Text("stream")
	}
	return printed, err
}
