package minion

// AsMaster returns the control node's context for this call: it keeps the
// call's interruption, dry run and return code.
func (c *Context) AsMaster() (*Context, error) {
	master, err := c.Master()
	if err != nil {
		return nil, err
	}
	as := *master
	as.Minion, as.Host, as.Opts = new(*master.Minion), new(*master.Host), master.Opts.Clone()
	as.Host.Context, as.Host.Forecast, as.Progress = c.Host.Context, c.Host.Forecast, c.Progress
	as.Retcode, as.depth = c.Retcode, c.depth
	return &as, nil
}
