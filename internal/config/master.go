package config

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/limit"
	"pinch/internal/value"
)

// LoadMaster is Load for a control node. The file "master" lies over "minion",
// so that a masterless host needs no second copy of where its tree is.
func LoadMaster(dir string, flags *value.Dict, log *diag.Log) (*Config, error) {
	c, err := open(dir)
	if err != nil {
		return nil, err
	}
	if c.Given, err = c.read(filepath.Join(c.Dir, "minion"), "minion.d/*.conf", log, 0); err != nil && !errors.Is(err, os.ErrPermission) {
		return nil, err
	}
	c.Given = c.Given.Clone()
	// These describe this host, or choose what it runs.
	for name := range strings.FieldsSeq(`id grains pillar test saltenv environment pillarenv lock_saltenv startup_states sls_list top_file
		providers mine_functions minion_id_caching pki_dir log_file`) {
		c.Given.Delete(name)
	}
	main := filepath.Join(c.Dir, "master")
	if dir == "" {
		main = cmp.Or(os.Getenv("SALT_MASTER_CONFIG"), main)
	}
	own, err := c.read(main, "master.d/*.conf", log, 0)
	if err != nil {
		return nil, err
	}
	c.Given.Update(own)
	base := defaults().Set("__role", value.String("master")).Set("pki_dir", value.String("/etc/salt/pki/master"))
	if err := c.finish(base, flags, main, log); err != nil {
		return nil, err
	}
	if !strings.HasSuffix(c.ID(), "_master") {
		c.Opts.Set("id", value.String(c.ID()+"_master"))
	}
	return c, nil
}

// IsMaster reports whether LoadMaster read this.
func (c *Config) IsMaster() bool { return c.Opts.Text("__role") == "master" }

// Master reads the control node's configuration from the same folder, under the same flags.
func (c *Config) Master(log *diag.Log) (*Config, error) {
	flags := c.flags.Clone()
	flags.Delete("id")
	if _, err := os.Stat(c.Dir); err != nil {
		return LoadMaster("", flags, log)
	}
	return LoadMaster(c.Dir, flags, log)
}

// Of returns a configuration that has these options, and reads no file of them.
func Of(options *value.Dict, log *diag.Log) (*Config, error) {
	c := &Config{Dir: DefaultDir, Given: value.NewDict()}
	return c, c.finish(defaults(), options, filepath.Join(c.Dir, "minion"), log)
}

// TreeOptions are those that decide how a tree renders and runs. A list of what
// to send elsewhere, unlike one of what to leave, cannot let a module's password through.
func TreeOptions() []string {
	names := strings.Fields(`saltenv environment pillarenv pillarenv_from_saltenv lock_saltenv default_top env_order state_top state_top_saltenv
		top_file_merging_strategy nodegroups startup_states sls_list top_file renderer allow_undefined jinja_env jinja_sls_env
		jinja_trim_blocks jinja_lstrip_blocks failhard state_aggregate state_auto_order state_max_parallel disabled_requisites providers
		hash_type backup_mode cmd_safe use_superseded features ext_pillar_first git_pillar_includes pillar_merge_lists
		pillar_source_merging_strategy pillar_includes_override_sls pillar_raise_on_missing decrypt_pillar decrypt_pillar_default
		decrypt_pillar_delimiter`)
	for _, option := range limit.Default().Options() {
		names = append(names, option.Name)
	}
	return names
}
