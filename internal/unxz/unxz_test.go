package unxz

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"
)

// sample has machine code, noise that is stored as it is, and long runs.
func sample(t testing.TB, size int) []byte {
	program, err := os.ReadFile(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	noise := make([]byte, size/4)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return bytes.Join([][]byte{program[:size/2], noise, make([]byte, size*8), program[size/4 : size], noise}, nil)
}

func compress(t testing.TB, plain []byte, options string) []byte {
	if _, err := exec.LookPath("xz"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	command := exec.Command("xz", strings.Fields(options)...)
	command.Stdin = bytes.NewReader(plain)
	packed, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func read(packed []byte, limit int) ([]byte, error) {
	r := NewReader(bytes.NewReader(packed), int64(limit))
	defer r.Close()
	return io.ReadAll(r)
}

func TestReadsWhatXZWrites(t *testing.T) {
	plain := sample(t, 400_000)
	for _, options := range []string{
		"-0", "-6 --check=none", "-1 --check=sha256", "-1 -T2 --block-size=100001 --check=crc32",
		"--lzma2=preset=1,dict=4KiB,lc=0,lp=4,pb=4", "--lzma2=preset=1,dict=96KiB,lc=4,lp=0,pb=0", "--lzma2=preset=1,lc=1,lp=2",
	} {
		if got, err := read(compress(t, plain, options), len(plain)); err != nil || !bytes.Equal(got, plain) {
			t.Errorf("xz %s: got %d of %d bytes, and %v", options, len(got), len(plain), err)
		}
	}
}

func TestStreamsFollowEachOther(t *testing.T) {
	packed := bytes.Join([][]byte{compress(t, []byte("one"), ""), compress(t, nil, ""), compress(t, []byte("two"), "")}, make([]byte, 4))
	if got, err := read(packed, 6); string(got) != "onetwo" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	plain := sample(t, 2000)
	packed := compress(t, plain, "")
	for n := range packed {
		if _, err := read(packed[:n], len(plain)); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("cut at %d: %v", n, err)
		}
	}
	if _, err := read(packed, len(plain)-1); !errors.Is(err, errTooLong) {
		t.Errorf("over the limit: %v", err)
	}
	if _, err := read(compress(t, plain, "--x86 --lzma2"), len(plain)); !errors.Is(err, errFilter) {
		t.Errorf("with a filter: %v", err)
	}
}

// FuzzReader holds that no input crashes it, and that it agrees with another decoder wherever both succeed.
func FuzzReader(f *testing.F) {
	for _, options := range []string{"-0 --check=none", "--lzma2=dict=4KiB,lc=0,lp=4 --block-size=9000"} {
		f.Add(compress(f, sample(f, 2000), options))
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		got, err := read(packed, 100_000)
		if err != nil {
			return
		}
		if other, err := xz.NewReader(bytes.NewReader(packed)); err == nil {
			if want, err := io.ReadAll(other); err == nil && !bytes.Equal(got, want) {
				t.Errorf("got %d bytes, and the other decoder %d different ones", len(got), len(want))
			}
		}
	})
}

func BenchmarkDecoders(b *testing.B) {
	plain, err := os.ReadFile(os.Args[0])
	if err != nil {
		b.Fatal(err)
	}
	packed := compress(b, plain, "-6")
	for name, decode := range map[string]func() error{
		"unxz": func() error {
			r := NewReader(bytes.NewReader(packed), int64(len(plain)))
			_, err := io.Copy(io.Discard, r)
			return errors.Join(err, r.Close())
		},
		"ulikunitz": func() error {
			r, err := xz.NewReader(bytes.NewReader(packed))
			if err == nil {
				_, err = io.Copy(io.Discard, r)
			}
			return err
		},
		"xz": func() error {
			command := exec.Command("xz", "--test")
			command.Stdin = bytes.NewReader(packed)
			return command.Run()
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(plain)))
			for b.Loop() {
				if err := decode(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
