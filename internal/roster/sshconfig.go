package roster

import (
	"cmp"
	"fmt"

	"pinch/internal/minion"
	"pinch/internal/sshclient"
	"pinch/internal/value"
)

// SSHConfigPath returns the OpenSSH configuration that applies to every host.
func SSHConfigPath(c *minion.Context) string {
	if Kind(c) == "sshconfig" {
		return cmp.Or(c.Opts.Text("ssh_config_file"), c.Opts.Text("roster_file"), "~/.ssh/config")
	}
	return cmp.Or(c.Opts.Text("ssh_config_file"), "~/.ssh/config")
}

// readSSHConfig lists the hosts. Their other options are read when they are dialled, as for any roster.
func readSSHConfig(c *minion.Context) (entries []*Entry, err error) {
	file, err := sshclient.ReadConfig(SSHConfigPath(c))
	if err != nil {
		return nil, fmt.Errorf("the sshconfig roster: %w", err)
	}
	for _, name := range file.Hosts() {
		fields := value.NewDict()
		if user := file.Fill(sshclient.Options{}, name).Word("user"); user != "" {
			fields.Set("user", value.String(user))
		}
		entries = append(entries, &Entry{ID: name, fields: fields, place: nowhere})
	}
	return entries, nil
}
