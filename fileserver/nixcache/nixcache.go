// Package nixcache reads Nix's binary caches. It hands out nothing that a
// trusted key did not sign.
package nixcache

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pinch/fileserver/web"
	"pinch/internal/system"
	"pinch/internal/system/nixconf"
	"pinch/internal/value"
	"pinch/nix/store"
)

// Caches are the substituters, best first.
type Caches struct {
	*Transfers
	// Connections is how many requests may be under way at once.
	Connections int
	caches      []*cache
	keys        []store.PublicKey
}

type cache struct {
	name     string
	address  *url.URL
	priority int
	trusted  bool
	// fault is why the cache cannot be used at all.
	fault error
}

// Open asks each substituter for its priority.
func Open(h *system.Host, opts *value.Dict, settings nixconf.Settings) (*Caches, error) {
	transfers, err := NewTransfers(h, opts, settings)
	if err != nil {
		return nil, err
	}
	c := &Caches{Transfers: transfers, Connections: connections(settings)}
	for _, text := range settings.List("trusted-public-keys") {
		key, err := store.ParsePublicKey(text)
		if err != nil {
			return nil, fmt.Errorf("in trusted-public-keys: %w", err)
		}
		c.keys = append(c.keys, key)
	}
	if !settings.Bool("substitute") {
		return c, nil
	}
	var greetings sync.WaitGroup
	for _, address := range settings.List("substituters") {
		name, _, _ := strings.Cut(web.Redact(address), "?")
		one := &cache{name: name, trusted: !settings.Bool("require-sigs")}
		c.caches = append(c.caches, one)
		greetings.Go(func() { one.fault = c.greet(h.Context, one, address) })
	}
	greetings.Wait()
	slices.SortStableFunc(c.caches, func(a, b *cache) int { return cmp.Compare(a.priority, b.priority) })
	return c, nil
}

func (c *Caches) greet(ctx context.Context, one *cache, address string) (err error) {
	if one.address, err = ParseAddress(address); err != nil {
		return err
	}
	parameters := one.address.Query()
	one.address.RawQuery = ""
	one.trusted = one.trusted || nixconf.IsTrue(parameters.Get("trusted"))
	text, err := c.Text(ctx, one.address.JoinPath("nix-cache-info"))
	if err != nil {
		return fmt.Errorf("cannot read its nix-cache-info: %w", err)
	}
	priority := parameters.Get("priority")
	for line := range strings.Lines(text) {
		key, field, _ := strings.Cut(line, ":")
		if field = strings.TrimSpace(field); key == "StoreDir" && field != store.Dir {
			return fmt.Errorf("it is for the store %q", field)
		} else if key == "Priority" {
			priority = cmp.Or(priority, field)
		}
	}
	if one.priority, err = strconv.Atoi(cmp.Or(priority, "0")); err != nil {
		return fmt.Errorf("its priority %q is not a number", priority)
	}
	return nil
}

// Offer is a path that a cache has, with a signature that holds.
type Offer struct {
	*store.NarInfo
	// rank is the cache's place in the order.
	rank int
}

// Find returns the best cache's offer. Its error tells what each cache said.
func (c *Caches) Find(ctx context.Context, path string) (*Offer, error) {
	if len(c.caches) == 0 {
		return nil, errors.New("  there are no substituters, or the setting 'substitute' is off")
	}
	var faults []error
	for rank, one := range c.caches {
		offer, err := c.ask(ctx, rank, path)
		if err == nil {
			return offer, nil
		}
		faults = append(faults, one.blame(err))
	}
	return nil, errors.Join(faults...)
}

func (c *cache) blame(err error) error { return fmt.Errorf("  %s: %w", c.name, err) }

func (c *Caches) ask(ctx context.Context, rank int, path string) (*Offer, error) {
	one := c.caches[rank]
	if one.fault != nil {
		return nil, one.fault
	}
	text, err := c.Text(ctx, one.address.JoinPath(store.HashPart(path)+".narinfo"))
	if status, ok := errors.AsType[*web.StatusError](err); errors.Is(err, fs.ErrNotExist) || ok && status.Code == http.StatusNotFound {
		return nil, errors.New("it does not have the path")
	} else if err != nil {
		return nil, err
	}
	info, err := store.ParseNarInfo(text)
	switch {
	case err != nil:
		return nil, err
	case info.Path != path:
		return nil, fmt.Errorf("the narinfo is for %s", info.Path)
	case !one.trusted:
		err = info.CheckSignature(c.keys)
	}
	return &Offer{info, rank}, err
}

// Fetch has unpack read an offer's archive to its end, which is an error
// unless the size and the hash are right. After a fault it calls unpack anew,
// with the next cache that has the path. It returns the offer that held.
func (c *Caches) Fetch(ctx context.Context, best *Offer, unpack func(io.Reader) error) (*Offer, error) {
	var faults []error
	for rank := best.rank; rank < len(c.caches) && ctx.Err() == nil; rank++ {
		offer, err := best, error(nil)
		if rank > best.rank {
			if offer, err = c.ask(ctx, rank, best.Path); err == nil && !slices.Equal(offer.References, best.References) {
				err = errors.New("its copy has other references")
			}
		}
		if err == nil {
			err = c.download(ctx, offer, unpack)
		}
		if err == nil {
			return offer, nil
		}
		faults = append(faults, c.caches[rank].blame(err))
	}
	return nil, cmp.Or(context.Cause(ctx), errors.Join(faults...))
}

func (c *Caches) download(ctx context.Context, offer *Offer, unpack func(io.Reader) error) error {
	base := c.caches[offer.rank].address
	address, err := url.Parse(offer.URL)
	switch {
	case err == nil && web.IsURL(offer.URL) && base.Scheme != "file":
	case err == nil && !address.IsAbs() && filepath.IsLocal(address.Path):
		query := address.RawQuery
		address = base.JoinPath(address.EscapedPath())
		address.RawQuery = query
	default:
		return fmt.Errorf("the narinfo's URL %q leads out of the cache", offer.URL)
	}
	err = c.read(ctx, address, func(body io.Reader, encoding string) error {
		method := offer.Compression
		if method == "none" {
			method = encoding
		}
		plain, err := decompress(body, method, offer.Size+1)
		if err != nil {
			return err
		}
		defer plain.Close()
		hasher := sha256.New()
		return unpack(&checked{in: io.TeeReader(plain, hasher), sum: hasher.Sum, want: &offer.Info})
	})
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("the download is cut short")
	}
	return err
}

// checked is an archive that ends well only if it is the one that was signed.
type checked struct {
	in   io.Reader
	sum  func([]byte) []byte
	want *store.Info
	size int64
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	switch c.size += int64(n); {
	case c.size > c.want.Size:
		return 0, fmt.Errorf("the archive is longer than the %d bytes that the narinfo gives", c.want.Size)
	case !errors.Is(err, io.EOF):
	case c.size < c.want.Size:
		return 0, fmt.Errorf("the archive has only %d of the %d bytes that the narinfo gives", c.size, c.want.Size)
	case !bytes.Equal(c.sum(nil), c.want.Hash.Digest):
		return 0, fmt.Errorf("the archive has the hash %s, and the narinfo gives %s", store.Hash{Algorithm: "sha256", Digest: c.sum(nil)}.SRI(), c.want.Hash.SRI())
	}
	return n, err
}
