package unxz

import "math/bits"

// coder is a range decoder. It is passed by value, and its methods are small
// enough to be inlined, so that it stays in registers.
type coder struct{ span, code, next uint32 }

func (c coder) fill(z *lzma) coder {
	if c.span < 1<<24 {
		return coder{c.span << 8, c.code<<8 | uint32(z.input[uint16(c.next)]), c.next + 1}
	}
	return c
}

// choice decodes a bit that the caller branches on anyway.
func (c coder) choice(p *probability) (coder, bool) {
	bound := c.span >> 11 * uint32(*p)
	if c.code < bound {
		*p += (2048 - *p) >> 5
		return coder{bound, c.code, c.next}, false
	}
	*p -= *p >> 5
	return coder{c.span - bound, c.code - bound, c.next}, true
}

// split decodes a bit with no branch, since no processor could predict it. Go
// keeps a branch whose outcome leads to an address, unless by way of asNumber.
func (c coder) split(p uint32) (_ coder, one bool) {
	bound := c.span >> 11 * p
	span, code, one := c.span-bound, c.code-bound, c.code >= bound
	if !one {
		span = bound
	}
	return coder{span, min(code, c.code), c.next}, one
}

func asNumber(bit bool) uint32 {
	var n uint32
	if bit {
		n = 1
	}
	return n
}

func adapted(p uint32, one bool) probability {
	step := p - 2017 // It wraps round, so that p rises by (2048-p)>>5.
	if one {
		step = p
	}
	return probability(p - step>>5)
}

// number decodes bits from a node of the tree, whose root is 1, until the leading 1 of the result reaches end.
func (c coder) number(z *lzma, t *tree, node, end uint32) (coder, uint32) {
	p := uint32(t[uint8(node)])
	for node < end {
		c = c.fill(z)
		// Both children are loaded while the bit is worked out.
		children := (*[2]probability)(t[2*uint8(node)&254:])
		next, ifOne := uint32(children[0]), uint32(children[1])
		var one bool
		c, one = c.split(p)
		if t[uint8(node)] = adapted(p, one); one {
			next = ifOne
		}
		node, p = 2*node+asNumber(one), next
	}
	return c, node - end
}

func (c coder) reversed(z *lzma, t *tree, count uint32) (coder, uint32) {
	c, n := c.number(z, t, 1, 1<<(count&7))
	return c, uint32(bits.Reverse8(uint8(n))) >> ((8 - count) & 7)
}

// guided decodes a literal that probably resembles the byte after the last match.
func (c coder) guided(z *lzma, t *[4 * 256]probability, like uint32) (coder, uint32) {
	for node := uint32(1); node < 256; {
		like <<= 1
		p := &t[(256+like&256+node)&1023]
		var one bool
		c, one = c.fill(z).split(uint32(*p))
		*p = adapted(uint32(*p), one)
		if node = 2*node + like>>8&1; one != (like&256 != 0) {
			return c.number(z, (*tree)(t[:]), node^1, 256)
		}
	}
	return c, like >> 8 & 255
}

func (c coder) length(z *lzma, l *lengths, position uint32) (coder, uint32) {
	t, end, least := &l.short[position&15], uint32(8), uint32(2)
	c, longer := c.fill(z).choice(&l.choices[0])
	if longer {
		t, least = &l.medium[position&15], 10
		if c, longer = c.fill(z).choice(&l.choices[1]); longer {
			t, end, least = &l.long, 256, 18
		}
	}
	c, n := c.number(z, t, 1, end)
	return c, least + n
}

func (c coder) distance(z *lzma, length uint32) (coder, uint32) {
	c, slot := c.number(z, &z.slots[min(length-2, 3)], 1, 64)
	if slot < 4 {
		return c, slot
	}
	count, high, t := slot/2-1, 2|slot&1, &z.alignment
	if slot < uint32(len(z.lowBits)) {
		t = &z.lowBits[slot]
	} else {
		for ; count > 4; count-- { // These bits are as likely to be 0 as 1.
			c = c.fill(z)
			c.span >>= 1
			zero := uint32(int32(c.code-c.span) >> 31)
			c.code -= c.span &^ zero
			high = 2*high + 1 + zero
		}
	}
	c, low := c.reversed(z, t, count)
	return c, high<<(count&7) + low
}

// repeat moves one of the last distances to the front, and returns the length.
func (c coder) repeat(z *lzma, state, position uint32) (coder, uint32) {
	c, older := c.fill(z).choice(&z.repeats[state&15][1])
	if older {
		d := &z.distances
		d[0], d[1] = d[1], d[0]
		if c, older = c.fill(z).choice(&z.repeats[state&15][2]); older {
			if c, older = c.fill(z).choice(&z.repeats[state&15][3]); older {
				d[0], d[2], d[3] = d[3], d[0], d[2]
			} else {
				d[0], d[2] = d[2], d[0]
			}
		}
	} else if c, older = c.fill(z).choice(&z.isLongRepeat[state&15][position&15]); !older {
		return c, 1
	}
	return c.length(z, &z.repeatLengths, position)
}

// portableSymbols fills the window from at, and reports whether each match lay within it.
func portableSymbols(z *lzma, start *coder, at int) bool {
	c, out, state := *start, z.window, z.state
	for at < len(out) {
		var yes bool
		var n uint32
		position := uint32(at) & z.positionMask
		if c, yes = c.fill(z).choice(&z.isMatch[state&15][position&15]); !yes {
			if at > 0 {
				n = uint32(out[at-1])
			}
			t := &z.literals[((uint32(at)&z.literalMask)<<8|n)<<(z.contextBits&7)>>8&15]
			if state < afterMatch {
				c, n = c.number(z, (*tree)(t[:]), 1, 256)
			} else {
				c, n = c.guided(z, t, uint32(out[at-int(z.distances[0])-1]))
			}
			out[at], state = byte(n), uint32("\x00\x00\x00\x00\x01\x02\x03\x04\x05\x06\x04\x05\x00\x00\x00\x00"[state&15])
			at++
			continue
		}
		var ifLiteral, ifMatch uint32 // The next state, by what the last symbol was.
		if c, yes = c.fill(z).choice(&z.repeats[state&15][0]); !yes {
			d := &z.distances
			d[1], d[2], d[3] = d[0], d[1], d[2]
			c, n = c.length(z, &z.matchLengths, position)
			c, d[0] = c.distance(z, n)
			ifLiteral, ifMatch = 7, 10
		} else if c, n = c.repeat(z, state, position); n == 1 {
			ifLiteral, ifMatch = 9, 11
		} else {
			ifLiteral, ifMatch = 8, 11
		}
		if state < afterMatch {
			ifMatch = ifLiteral
		}
		state = ifMatch
		if z.distances[0] >= uint32(min(at, z.reach)) || int(n) > len(out)-at {
			return false
		}
		from, end := at-int(z.distances[0])-1, at+int(n)
		if n <= 16 && from+16 <= at && at+16 <= len(out) {
			*(*[16]byte)(out[at:]) = [16]byte(out[from:])
			at = end
		}
		for at < end { // A match that overlaps itself doubles.
			at += copy(out[at:end], out[from:at])
		}
	}
	z.state, *start = state, c
	return true
}
