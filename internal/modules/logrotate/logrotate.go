// Package logrotate holds the execution functions for logrotate's configuration.
package logrotate

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/logrotate"
	"pinch/internal/value"
)

// Functions returns the logrotate module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("logrotate.show_conf", "Gives every directive and block.", func(c *minion.Context, a *fileArgs) (value.Value, error) {
			return logrotate.Describe(c.Host, a.Path)
		}),
		minion.DeclareEdit("logrotate.get", "Gives a directive or a block, or False.",
			func(c *minion.Context, a *getArgs) (logrotate.File, error) {
				return logrotate.Open(c.Host, a.Path, a.Key)
			},
			func(f logrotate.File, a *getArgs) (value.Value, error) { return f.Get(a.Key, a.Name), nil }),
		minion.DeclareEdit("logrotate.set", "Sets a directive.",
			func(c *minion.Context, a *logrotate.Args) (logrotate.File, error) {
				return logrotate.Open(c.Host, a.Path, a.Key)
			}, set),
	}
}

type fileArgs struct {
	Path string `arg:"conf_file='/etc/logrotate.conf'" doc:"The main file."`
}

type getArgs struct {
	Key  string `arg:"key" doc:"A global directive, or the log of a block."`
	Name string `arg:"value=None" doc:"The directive of the block."`
	fileArgs
}

func set(f logrotate.File, a *logrotate.Args) (value.Value, error) {
	name, setting := a.Wanted()
	return value.True, f.Set(a.Key, name, setting)
}
