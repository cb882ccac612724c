package config

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

const latestBootstrap = "https://github.com/saltstack/salt-bootstrap/releases/latest/download/bootstrap-salt.sh"

func gatherBootstrap(c *minion.Context, a *struct {
	From string `arg:"bootstrap=None" doc:"Its URL or path. By default the option bootstrap_script_url, or else the latest release."`
},
) (value.Value, error) {
	usual, name := cmp.Or(c.Opts.Text("bootstrap_script_url"), latestBootstrap), "bootstrap-salt.sh"
	if a.From != "" && a.From != usual {
		address, _, _ := strings.Cut(a.From, "?")
		name = path.Base(address)
	}
	script, err := source.Read(c, source.Spec{URL: cmp.Or(a.From, usual)})
	if err != nil {
		return nil, err
	}
	copied := filepath.Join(c.Config.Dir, "cloud.deploy.d", name)
	return c.Answer(func(w system.Writer) error {
		if err := files.MakeDirs(w, filepath.Dir(copied), files.Attrs{}); err != nil {
			return err
		}
		return files.Write(w, copied, files.Text(script), files.Attrs{})
	}, value.String(copied))
}
