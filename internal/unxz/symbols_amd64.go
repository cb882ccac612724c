package unxz

//go:noescape
func symbols(z *lzma, c *coder, at int) bool
