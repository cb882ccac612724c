package nixcache

import (
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"pinch/internal/unxz"
)

// largestWindow is that of "zstd --long" and "zstd --ultra -22".
const largestWindow = 128 << 20

// decompress returns the content of a stream, which the caller reads no further than size.
func decompress(in io.Reader, method string, size int64) (io.ReadCloser, error) {
	switch method {
	case "", "none", "identity":
		return io.NopCloser(in), nil
	case "xz":
		return unxz.NewReader(in, size), nil
	case "zstd":
		plain, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
		if err != nil {
			return nil, err
		}
		return plain.IOReadCloser(), nil
	case "bzip2":
		return io.NopCloser(bzip2.NewReader(bufio.NewReaderSize(in, 64<<10))), nil
	case "gzip":
		return gzip.NewReader(in)
	}
	return nil, fmt.Errorf("it is compressed with %q; pinch reads xz, zstd, bzip2 and gzip", method)
}
