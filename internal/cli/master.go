package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/sshclient"
	"pinch/internal/value"
)

// fleetOption is a flag that sets an option of the control node. One whose usage names a `VALUE` takes one.
type fleetOption struct {
	flag, option, usage string
	aliases             []string
}

func fleetOptions() []fleetOption {
	return []fleetOption{
		{"roster", "roster", "read a roster of the `KIND` flat, ansible, sshconfig or scan", nil},
		{"roster-file", "roster_file", "read the roster from `FILE`", nil},
		{"max-procs", "ssh_max_procs", "work on `N` hosts at a time (default: 25)", nil},
		{"user", "ssh_user", "log in as `USER`, unless the roster names one (default: root)", nil},
		{"passwd", "ssh_passwd", "log in with `PASSWORD`; --askpass keeps it out of the process list", nil},
		{"askpass", "ssh_askpass", "ask for the password", nil},
		{"priv", "ssh_priv", "log in with the key in `FILE`", nil},
		{"priv-passwd", "ssh_priv_passwd", "unlock the key with `PASSPHRASE`", nil},
		{"identities-only", "ssh_identities_only", "offer none of the agent's other keys", nil},
		{"sudo", "ssh_sudo", "run through sudo", nil},
		{"key-deploy", "ssh_key_deploy", "add the key to each host's authorized_keys", nil},
		{"ignore-host-keys", "ignore_host_keys", "accept and remember unknown host keys; a changed one is still refused", []string{"i"}},
		{"no-host-keys", "no_host_keys", "check no host keys at all", nil},
		{"wipe", "ssh_wipe", "remove pinch from each host afterwards", []string{"w"}},
		{"rand-thin-dir", "rand_thin_dir", "use a new folder under /tmp, and remove it and what earlier runs left", []string{"W"}},
		{"regen-thin", "regen_thin", "send pinch although the host has it", []string{"t", "thin"}},
		{"pre-flight", "ssh_run_pre_flight", "run ssh_pre_flight although the host has pinch", nil},
		{"scan-ports", "ssh_scan_ports", "scan these `PORTS`, with commas between (default: 22)", nil},
		{"scan-timeout", "ssh_scan_timeout", "wait `SECONDS` for each (default: 0.5)", nil},
	}
}

func fleetFlags() []cli.Flag {
	flags := []cli.Flag{
		textFlag("saltfile", "read defaults for these flags from `FILE` (default: ./Saltfile)"),
		listFlag("ssh-option", "use the OpenSSH option `NAME=VALUE`"),
	}
	for _, o := range fleetOptions() {
		if strings.Contains(o.usage, "`") {
			flags = append(flags, textFlag(o.flag, o.usage, o.aliases...))
		} else {
			flags = append(flags, toggleFlag(o.flag, o.usage, o.aliases...))
		}
	}
	return flags
}

// setUpMaster is setUp for a control node. program names the section of the Saltfile.
func setUpMaster(flags *cli.Context, program string) (*minion.Context, error) {
	options, err := readSaltfile(flags.String("saltfile"), program)
	if err != nil {
		return nil, err
	}
	if dir := options.Delete("config_dir"); dir != nil && !flags.IsSet("config-dir") {
		_ = flags.Set("config-dir", sshclient.ExpandHome(value.Str(dir))) // Every command has the flag.
	}
	given, err := optionsFrom(flags)
	if err != nil {
		return nil, err
	}
	options.Update(given).Set("__cli", value.String(program))
	for _, o := range append(fleetOptions(), fleetOption{flag: "static", option: "static"}) {
		switch {
		case !flags.IsSet(o.flag):
		case strings.Contains(o.usage, "`"):
			options.Set(o.option, value.String(flags.String(o.flag)))
		default:
			options.Set(o.option, value.True)
		}
	}
	if flags.IsSet("ssh-option") {
		options.Set("ssh_options", value.StringList(flags.StringSlice("ssh-option")...))
	}
	if value.Truth(options.Get("ssh_askpass")) {
		password, err := prompt("Password: ", true)
		if err != nil {
			return nil, fmt.Errorf("--askpass: %w", err)
		}
		options.Set("ssh_passwd", value.String(password))
	}
	b, err := readBasisWith(flags, config.LoadMaster, options)
	if err != nil {
		return nil, err
	}
	return assemble(b.host, b.settings, b.secrets, b.mount)
}

func readSaltfile(named, program string) (*value.Dict, error) {
	paths := []string{"Saltfile", sshclient.ExpandHome("~/.salt/Saltfile")}
	if named = cmp.Or(named, os.Getenv("SALT_SALTFILE")); named != "" {
		paths = []string{named}
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil && named != "" {
			return nil, usageError("cannot read the Saltfile: %w", err)
		} else if err != nil {
			continue
		}
		sections, locator, err := config.ReadDict(path, &diag.Log{})
		if section := sections.Get(program); err == nil && !value.IsNone(section) && sections.Dict(program) == nil {
			err = diag.Errorf(locator.Locate(program), "%s must be a dictionary, not %s", program, section.TypeName())
		}
		return sections.Dict(program).Clone(), err
	}
	return value.NewDict(), nil
}
