package nixcache

import (
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"fmt"
	"io"
	"sync"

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
		return newZstdReader(in)
	case "bzip2":
		return io.NopCloser(bzip2.NewReader(bufio.NewReaderSize(in, 64<<10))), nil
	case "gzip":
		return gzip.NewReader(in)
	}
	return nil, fmt.Errorf("it is compressed with %q; pinch reads xz, zstd, bzip2 and gzip", method)
}

// zstdReaders are reused, since each has a window of megabytes however small its archive is.
var zstdReaders = sync.Pool{}

type zstdReader struct{ *zstd.Decoder }

func newZstdReader(in io.Reader) (_ io.ReadCloser, err error) {
	decoder, ok := zstdReaders.Get().(*zstd.Decoder)
	if !ok {
		decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow), zstd.IgnoreChecksum(true))
		if err != nil {
			return nil, err
		}
	}
	return zstdReader{decoder}, decoder.Reset(in)
}

func (r zstdReader) Close() error {
	defer zstdReaders.Put(r.Decoder)
	return r.Reset(nil)
}
