// Package nixhost is what the havsorm states and functions share.
package nixhost

import (
	"errors"

	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/nixos"
	"pinch/internal/system/nixstore"
	"pinch/internal/value"
	"pinch/render/nixsls"
)

// With calls use with the configured store. settings, unless nil, stand in
// for nix.conf, under nix_settings.
func With[R any](c *minion.Context, settings *value.Dict, use func(*nixstore.Store) (R, error)) (result R, err error) {
	options, err := nixsls.ParseOptions(c.Opts.Get("havsorm"))
	if err != nil {
		return result, err
	}
	s, err := nixstore.Open(c.Host, options.Store, c.Opts, settings, options.NixSettings)
	if err != nil {
		return result, err
	}
	defer func() {
		if closing := s.Close(); closing != nil {
			err = errors.Join(err, closing)
		}
	}()
	return use(s)
}

// Activate also reads the grains again, since even a failed activation changes them.
func Activate(c *minion.Context, w system.Writer, activation *nixos.Activation) (output string, err error) {
	output, err = activation.Apply(w)
	return output, errors.Join(err, c.ReloadGrains())
}

// Collected describes a collection.
func Collected(garbage nixstore.Garbage) *value.Dict {
	return value.NewDict().Set("deleted", value.StringList(garbage.Paths...)).Set("bytes_freed", value.Int(garbage.Bytes))
}
