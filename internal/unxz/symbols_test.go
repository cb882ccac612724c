package unxz

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// compareSymbols runs both decoders on a chunk, sound or not, after some history.
// It reports whether they accepted the chunk.
func compareSymbols(t *testing.T, chunk []byte, properties byte, history, size uint16) bool {
	type outcome struct {
		z        lzma
		c        coder
		accepted bool
	}
	margin := bytes.Repeat([]byte{0xaa}, 512)
	run := func(decode func(*lzma, *coder, int) bool) *outcome {
		o := &outcome{c: coder{span: 1<<32 - 1}}
		if !o.z.setProperties(properties) {
			o.z.setProperties(93)
		}
		o.z.reset()
		copy(o.z.input[:], chunk)
		for range 5 {
			o.c.code, o.c.next = o.c.code<<8|uint32(o.z.input[o.c.next]), o.c.next+1
		}
		memory := bytes.Join([][]byte{margin, make([]byte, int(history)+int(size)), margin}, nil)
		o.z.window, o.z.reach = memory[len(margin):len(memory)-len(margin)], 40_000
		_, _ = rand.NewChaCha8([32]byte{}).Read(o.z.window[:history])
		o.accepted = decode(&o.z, &o.c, int(history))
		if !bytes.HasPrefix(memory, margin) || !bytes.HasSuffix(memory, margin) {
			t.Fatal("it wrote outside the window")
		}
		return o
	}
	got, want := run(symbols), run(portableSymbols)
	if got.accepted != want.accepted || got.z.model != want.z.model || got.z.distances != want.z.distances {
		t.Fatalf("the decoders took different paths, and accepted %v and %v", got.accepted, want.accepted)
	}
	if want.accepted && (got.c != want.c || got.z.state != want.z.state || !bytes.Equal(got.z.window, want.z.window)) {
		t.Fatal("the decoders gave different results")
	}
	return want.accepted
}

// firstChunk returns what xz makes of 50,000 bytes, less the headers of the stream, the block and the chunk.
func firstChunk(t testing.TB) []byte {
	return compress(t, sample(t, 20_000)[:50_000], "-T1")[headerSize+12+6:]
}

func TestBothDecodersAgreeOnDamagedChunks(t *testing.T) {
	sound, random := firstChunk(t), rand.New(rand.NewPCG(1, 2))
	if !compareSymbols(t, sound, 93, 0, 50_000) {
		t.Fatal("a sound chunk was refused")
	}
	verdicts := map[bool]int{}
	for range 1000 {
		damaged, size := bytes.Clone(sound), uint16(random.IntN(1<<random.IntN(17)))
		damaged[random.IntN(1<<random.IntN(12))] ^= 1 << random.IntN(8)
		verdicts[compareSymbols(t, damaged, 93, uint16(random.IntN(3))*30_000, size)]++
	}
	if verdicts[true] < 50 || verdicts[false] < 50 {
		t.Errorf("the cases are one-sided: %v", verdicts)
	}
}

// A margin shows only stray writes. Beside a page that is closed, a stray read crashes too.
func TestDecoderReadsOnlyItsWindow(t *testing.T) {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 3*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	open := memory[page : 2*page]
	if err := unix.Mprotect(open, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	z, random, accepted := &lzma{reach: 1 << 30}, rand.New(rand.NewPCG(3, 4)), 0
	z.setProperties(93)
	for period := 1; period <= 20; period++ {
		size := 20 + random.IntN(300)
		chunk := compress(t, bytes.Repeat([]byte("abcdefghijklmnopqrst"[:period]), size)[:size], "-T1")[headerSize+12+6:]
		for try := range 400 {
			copy(z.input[:], chunk)
			if z.reset(); try > 1 {
				z.input[1+random.IntN(period+8)] ^= 1 << random.IntN(8)
			}
			z.window = [][]byte{open[:size], open[page-size:]}[try%2]
			if symbols(z, &coder{1<<32 - 1, binary.BigEndian.Uint32(z.input[1:]), 5}, 0) && try <= 1 {
				accepted++
			}
		}
	}
	if accepted < 30 { // xz stores a few of the shortest as they are.
		t.Errorf("only %d of 40 sound chunks were accepted", accepted)
	}
}

func FuzzSymbols(f *testing.F) {
	f.Add(firstChunk(f), byte(93), uint16(0), uint16(50_000))
	f.Add([]byte("\x00\xf0 anything at all"), byte(4), uint16(50_000), uint16(600))
	f.Fuzz(func(t *testing.T, chunk []byte, properties byte, history, size uint16) {
		compareSymbols(t, chunk, properties, history, size)
	})
}
