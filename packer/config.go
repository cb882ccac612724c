package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hcldec"
	"github.com/hashicorp/packer-plugin-sdk/common"
	sdkconfig "github.com/hashicorp/packer-plugin-sdk/template/config"
	"github.com/hashicorp/packer-plugin-sdk/template/interpolate"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// config is the provisioner's block. docs/packer.md explains each option.
type config struct {
	common.PackerConfig `mapstructure:",squash"`

	LocalStateTree string   `mapstructure:"local_state_tree"`
	Formulas       []string `mapstructure:"formulas"`
	Bundle         string   `mapstructure:"bundle"`
	Identity       string   `mapstructure:"identity"`
	GitURL         string   `mapstructure:"git_url"`
	GitRef         string   `mapstructure:"git_ref"`
	GitPin         string   `mapstructure:"git_pin"`
	GitRoot        string   `mapstructure:"git_root"`
	TrustedKeys    []string `mapstructure:"trusted_keys"`

	LocalPillarRoots string `mapstructure:"local_pillar_roots"`
	MinionConfig     string `mapstructure:"minion_config"`
	GrainsFile       string `mapstructure:"grains_file"`
	// Packer cannot hand a plugin nested data from HCL, so that comes as JSON.
	Pillar     map[string]any `mapstructure:"pillar"`
	Grains     map[string]any `mapstructure:"grains"`
	PillarJSON string         `mapstructure:"pillar_json"`
	GrainsJSON string         `mapstructure:"grains_json"`

	CustomState     string `mapstructure:"custom_state"`
	SaltCallArgs    string `mapstructure:"salt_call_args"`
	LogLevel        string `mapstructure:"log_level"`
	NoExitOnFailure bool   `mapstructure:"no_exit_on_failure"`
	DisableSudo     bool   `mapstructure:"disable_sudo"`

	RemoteStateTree   string `mapstructure:"remote_state_tree"`
	RemotePillarRoots string `mapstructure:"remote_pillar_roots"`
	TempConfigDir     string `mapstructure:"temp_config_dir"`
	KeepTree          bool   `mapstructure:"keep_tree"`
	KeepBinary        bool   `mapstructure:"keep_binary"`
	GuestOSType       string `mapstructure:"guest_os_type"`

	// These concern the installation of Salt, so old templates may keep them.
	SkipBootstrap bool   `mapstructure:"skip_bootstrap"`
	BootstrapArgs string `mapstructure:"bootstrap_args"`
	SaltBinDir    string `mapstructure:"salt_bin_dir"`
}

// spec declares the struct to Packer's HCL.
func spec() hcldec.ObjectSpec {
	types := map[reflect.Kind]cty.Type{
		reflect.String: cty.String, reflect.Bool: cty.Bool, reflect.Slice: cty.List(cty.String),
		reflect.Map: cty.Map(cty.String),
	}
	all := hcldec.ObjectSpec{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[config]()) {
		if name := field.Tag.Get("mapstructure"); !field.Anonymous {
			all[name] = &hcldec.AttrSpec{Name: name, Type: types[field.Type.Kind()]}
		}
	}
	return all
}

func (c *config) decode(raws ...any) error {
	// In a JSON template, braces in the data are Packer's. In HCL they are text, so the data skips the SDK.
	data := map[string]any{}
	for i, raw := range raws {
		if block, isHCL := raw.(cty.Value); isHCL {
			text, err := json.Marshal(ctyjson.SimpleJSONValue{Value: cty.UnknownAsNull(block)})
			if err != nil {
				return err
			}
			options, err := decodeObject(string(text))
			if raws[i] = options; err != nil {
				return err
			}
			for _, name := range []string{"pillar", "grains", "pillar_json", "grains_json"} {
				data[name] = options[name]
				delete(options, name)
			}
		}
	}
	err := sdkconfig.Decode(c, &sdkconfig.DecodeOpts{PluginType: "pinch", Interpolate: true, InterpolateContext: &interpolate.Context{}}, raws...)
	if err == nil {
		err = sdkconfig.Decode(c, &sdkconfig.DecodeOpts{PluginType: "pinch"}, data)
	}
	if err != nil {
		return err
	}
	c.RemoteStateTree, c.RemotePillarRoots = cmp.Or(c.RemoteStateTree, "/srv/salt"), cmp.Or(c.RemotePillarRoots, "/srv/pillar")
	return errors.Join(readData("pillar", &c.Pillar, c.PillarJSON), readData("grains", &c.Grains, c.GrainsJSON), c.checkChoices(), c.checkFiles())
}

// decodeObject keeps numbers as they are written.
func decodeObject(text string) (object map[string]any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&object)
	return object, err
}

// readData lays data, whose keys are paths such as "db:password", over an
// object in JSON. Its errors never show the data.
func readData(name string, data *map[string]any, text string) error {
	if len(*data) == 0 && text == "" {
		*data = nil
		return nil
	}
	all, err := decodeObject(cmp.Or(text, "{}"))
	if err != nil || all == nil {
		return fmt.Errorf("%s_json must be an object, as jsonencode gives it", name)
	}
	for _, key := range slices.Sorted(maps.Keys(*data)) {
		within, steps := all, strings.Split(key, ":")
		for _, step := range steps[:len(steps)-1] {
			if within[step] == nil {
				within[step] = map[string]any{}
			}
			var isObject bool
			if within, isObject = within[step].(map[string]any); !isObject {
				return fmt.Errorf("%s: '%s' leads through '%s', which is no object", name, key, step)
			}
		}
		within[steps[len(steps)-1]] = (*data)[key]
	}
	*data = all
	return nil
}

func (c *config) checkChoices() error {
	sources := 0
	for _, source := range []string{c.LocalStateTree, c.GitURL, c.Bundle} {
		if source != "" {
			sources++
		}
	}
	var faults []error
	for _, rule := range []struct {
		broken bool
		text   string
	}{
		{sources != 1, "set one of local_state_tree, git_url and bundle"},
		{(c.GitURL == "") != (c.GitRef == ""), "git_url and git_ref go together"},
		{c.GitURL == "" && c.GitPin+c.GitRoot != "", "git_pin and git_root need git_url"},
		{c.LocalStateTree == "" && (c.KeepTree || len(c.Formulas) > 0), "keep_tree and formulas need local_state_tree"},
		{c.LocalStateTree != "" && len(c.TrustedKeys) > 0, "trusted_keys needs git_url or bundle"},
		{c.Bundle == "" && c.Identity != "", "identity needs bundle"},
		{!path.IsAbs(c.RemoteStateTree) || !path.IsAbs(c.RemotePillarRoots), "remote_state_tree and remote_pillar_roots must be absolute paths"},
		{path.Clean(c.RemoteStateTree) == "/" || path.Clean(c.RemotePillarRoots) == "/", "remote_state_tree and remote_pillar_roots cannot be /"},
		{c.GuestOSType != "" && !strings.EqualFold(c.GuestOSType, "unix"), "guest_os_type can only be unix: pinch runs on Linux"},
	} {
		if rule.broken {
			faults = append(faults, errors.New(rule.text))
		}
	}
	return errors.Join(faults...)
}

func (c *config) checkFiles() error {
	var faults []error
	check := func(option, name string, folder bool) {
		switch info, err := os.Stat(name); {
		case name == "":
		case err != nil:
			faults = append(faults, fmt.Errorf("%s: %w", option, err))
		case folder && !info.IsDir():
			faults = append(faults, fmt.Errorf("%s: %s is not a folder", option, name))
		case !folder && info.IsDir():
			faults = append(faults, fmt.Errorf("%s: %s is a folder, not a file", option, name))
		}
	}
	check("local_state_tree", c.LocalStateTree, true)
	check("local_pillar_roots", c.LocalPillarRoots, true)
	check("minion_config", c.MinionConfig, false)
	check("grains_file", c.GrainsFile, false)
	check("bundle", c.Bundle, false)
	check("identity", c.Identity, false)
	for _, key := range c.TrustedKeys {
		check("trusted_keys", key, false)
	}
	return errors.Join(faults...)
}
