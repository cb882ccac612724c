package state

// Enter has the rest of this state concern the root file system in a folder. "" is this host's.
func (c *Context) Enter(root string) error {
	inner, err := c.In(root)
	if err == nil {
		c.Context = inner
	}
	return err
}
