package unxz

import "encoding/binary"

// probability is how likely the next bit is to be 0, out of 2048.
type probability = uint16

// tree holds the probabilities of a number of up to eight bits. A node's index is 1 and then the bits so far.
type tree = [256]probability

type lengths struct {
	choices       [2]probability
	short, medium [16]tree
	long          tree
}

// model is all that the decoder has learnt about the data.
type model struct {
	isMatch, isLongRepeat [16][16]probability
	// repeats has, for each state: is it a repeat, and not of the last, second or third distance?
	repeats                     [16][4]probability
	slots                       [4]tree
	lowBits                     [14]tree
	alignment                   tree
	matchLengths, repeatLengths lengths
	// literals has a tree, and two more for as long as the bits follow those of the last match.
	literals [16][4 * 256]probability
}

type lzma struct {
	model
	// state sums up the last few symbols. Below afterMatch, the last one was a literal.
	state uint32
	// distances are the last four, less one.
	distances [4]uint32

	contextBits, literalMask, positionMask uint32
	needsDictionary, needsProperties       bool

	// window ends with the latest content, of which a match can reach so far back.
	window []byte
	reach  int
	// input holds a chunk. An index of 16 bits needs no check.
	input [1 << 16]byte
}

const afterMatch = 7

func (z *lzma) setProperties(b byte) bool {
	context, literal, position := uint32(b%9), uint32(b/9%5), uint32(b/45)
	z.contextBits, z.literalMask, z.positionMask = context, 1<<literal-1, 1<<position-1
	return context+literal <= 4 && position <= 4
}

func (z *lzma) reset() {
	even := func(probabilities []probability) {
		for i := range probabilities {
			probabilities[i] = 1024
		}
	}
	z.state, z.distances = 0, [4]uint32{}
	for i := range 16 {
		for _, part := range [][]probability{z.isMatch[i][:], z.isLongRepeat[i][:], z.repeats[i][:], z.slots[i%4][:64], z.lowBits[i%14][:32], z.literals[i][:768]} {
			even(part)
		}
	}
	even(z.alignment[:16])
	for _, l := range []*lengths{&z.matchLengths, &z.repeatLengths} {
		even(l.choices[:])
		even(l.long[:])
		for i := range 16 {
			even(l.short[i][:8])
			even(l.medium[i][:8])
		}
	}
}

// decode fills the window from start, and reports whether exactly the chunk did that.
func (z *lzma) decode(start, packedSize int) bool {
	c := coder{1<<32 - 1, binary.BigEndian.Uint32(z.input[1:]), 5}
	if !symbols(z, &c, start) {
		return false
	}
	c = c.fill(z)
	return z.input[0] == 0 && c.code == 0 && int(c.next) == packedSize
}
