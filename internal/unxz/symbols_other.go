//go:build !amd64

package unxz

func symbols(z *lzma, c *coder, at int) bool { return portableSymbols(z, c, at) }
