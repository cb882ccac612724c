package minion

// AsMaster returns the control node's context for this call: it keeps the
// call's interruption, dry run and return code.
func (c *Context) AsMaster() (*Context, error) { return c.switchTo(c.Master()) }

// WithConfig is AsMaster, for this host with the options of one more file.
func (c *Context) WithConfig(path string) (*Context, error) { return c.switchTo(c.Reconfigure(path)) }

func (c *Context) switchTo(other *Context, err error) (*Context, error) {
	if err != nil {
		return nil, err
	}
	as := *other
	as.Minion, as.Host, as.Opts = new(*other.Minion), new(*other.Host), other.Opts.Clone()
	as.Host.Context, as.Host.Forecast, as.Progress = c.Host.Context, c.Host.Forecast, c.Progress
	as.Retcode, as.Mocked, as.depth = c.Retcode, c.Mocked, c.depth
	return &as, nil
}
