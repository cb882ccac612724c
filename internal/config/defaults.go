package config

import (
	"errors"
	"slices"

	"pinch/internal/diag"
	"pinch/internal/limit"
	"pinch/internal/value"
)

// defaults holds the options that pinch reads, and those that templates are
// known to look at, with Salt's values.
func defaults() *value.Dict {
	opts := value.NewDictSized(96)
	for _, option := range [][2]string{
		{"__cli", "salt-call"}, {"__role", "minion"}, {"master", "salt"}, {"master_type", "str"}, {"file_client", "local"},
		{"user", "root"}, {"root_dir", "/"}, {"cachedir", "/var/cache/salt/minion"}, {"pki_dir", "/etc/salt/pki/minion"},
		{"sock_dir", "/var/run/salt/minion"}, {"extension_modules", "/var/cache/salt/minion/extmods"},
		{"log_file", "/var/log/salt/minion"}, {"pidfile", "/var/run/salt-minion.pid"}, {"log_level", "warning"},
		{"default_include", "minion.d/*.conf"}, {"renderer", "jinja|yaml"}, {"hash_type", "sha256"}, {"backup_mode", ""},
		{"state_top", "top.sls"}, {"state_output", "full"}, {"top_file_merging_strategy", "merge"}, {"default_top", "base"},
		{"startup_states", ""}, {"top_file", ""}, {"pillar_source_merging_strategy", "smart"}, {"cache", "localfs"},
		{"decrypt_pillar_default", "gpg"}, {"decrypt_pillar_delimiter", ":"}, {"transport", "zeromq"},
		{"proxy_host", ""}, {"proxy_username", ""}, {"proxy_password", ""},
	} {
		opts.Set(option[0], value.String(option[1]))
	}
	for _, name := range []string{
		"state_auto_order", "state_verbose", "state_output_profile", "cmd_safe", "fileserver_followsymlinks", "caller", "local", "mine_enabled", "mask_secrets",
	} {
		opts.Set(name, value.True)
	}
	for _, name := range []string{
		"test", "failhard", "strict", "state_aggregate", "state_queue", "state_output_diff", "lock_saltenv", "pillar_merge_lists",
		"pillar_includes_override_sls", "pillarenv_from_saltenv", "pillar_opts", "grains_deep_merge", "minion_id_caching",
		"minion_id_lowercase", "fileserver_ignoresymlinks", "retcode_passthrough",
	} {
		opts.Set(name, value.False)
	}
	for _, name := range []string{"saltenv", "pillarenv", "state_top_saltenv", "ipv6"} {
		opts.Set(name, value.None)
	}
	for _, name := range []string{
		"env_order", "sls_list", "disabled_requisites", "decrypt_pillar", "grains_blacklist", "module_dirs", "file_ignore_glob", "file_ignore_regex",
	} {
		opts.Set(name, value.NewList())
	}
	return opts.
		Set("file_roots", value.NewDict().Set("base", value.StringList("/srv/salt", "/srv/spm/salt"))).
		Set("pillar_roots", value.NewDict().Set("base", value.StringList("/srv/pillar", "/srv/spm/pillar"))).
		Set("fileserver_backend", value.StringList("roots")).
		Set("providers", value.NewDict()).
		Set("master_port", value.Int(4506)).
		Set("proxy_port", value.Int(0)).
		Set("mine_interval", value.Int(60)).
		Set("state_max_parallel", value.Int(0))
}

// check refuses options of the wrong shape, and those that would change the
// result of a run in a way that pinch does not implement.
func (c *Config) check(log *diag.Log) error {
	var faults []error
	if env := c.Given.Get("environment"); env != nil && !c.Given.Has("saltenv") {
		c.Opts.Set("saltenv", env)
	}
	for _, name := range []string{"file_roots", "pillar_roots", "grains", "nodegroups", "pillar_override"} {
		if v := c.Opts.Get(name); !value.IsNone(v) && c.Opts.Dict(name) == nil {
			faults = append(faults, diag.Errorf(c.Pos(name), "%s must be a dictionary, not %s", name, v.TypeName()))
		}
	}
	for _, name := range []string{"master_tops", "global_state_conditions", "id_function"} {
		if value.Truth(c.Opts.Get(name)) {
			log.Warnf("%v", diag.Errorf(c.Pos(name), "pinch does not implement the option %s", name))
		}
	}
	for key := range c.Given.Iterate() {
		// Salt has hundreds of options, and modules add their own, so only a near miss of a vital one stands out.
		name, vital := value.Str(key), []string{"file_roots", "pillar_roots", "root_dir", "saltenv", "pillarenv", "ext_pillar", "failhard"}
		if hint := diag.DidYouMean(name, vital); hint != "" && !defaults().Has(name) {
			log.Warnf("%v", diag.Errorf(c.Pos(name), "there is no option '%s'", name).WithHint(hint))
		}
	}
	if name := "top_file_merging_strategy"; !slices.Contains([]string{"merge", "merge_all", "same"}, c.Opts.Text(name)) {
		faults = append(faults, diag.Errorf(c.Pos(name), "%s must be merge, merge_all or same", name))
	}
	return errors.Join(append(faults, c.readLimits()...)...)
}

func (c *Config) readLimits() (faults []error) {
	c.Limits = limit.Default()
	for _, option := range c.Limits.Options() {
		if v := c.Opts.Get(option.Name); !value.IsNone(v) {
			if err := option.Set(v); err != nil {
				faults = append(faults, diag.Errorf(c.Pos(option.Name), "%s %w", option.Name, err))
			}
		}
	}
	return faults
}
