package unxz

import (
	"bytes"
	"math/rand/v2"
	"testing"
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

func FuzzSymbols(f *testing.F) {
	f.Add(firstChunk(f), byte(93), uint16(0), uint16(50_000))
	f.Add([]byte("\x00\xf0 anything at all"), byte(4), uint16(50_000), uint16(600))
	f.Fuzz(func(t *testing.T, chunk []byte, properties byte, history, size uint16) {
		compareSymbols(t, chunk, properties, history, size)
	})
}
