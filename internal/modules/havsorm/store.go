package havsorm

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/nixhost"
	"pinch/internal/system"
	"pinch/internal/system/nixos"
	"pinch/internal/system/nixstore"
	"pinch/internal/value"
)

type rollbackArgs struct {
	Action nixos.Action `arg:"action='switch'" doc:"switch, boot or test, as in nixos-rebuild."`
}

func systemRollback(c *minion.Context, a *rollbackArgs) (value.Value, error) {
	return nixhost.With(c, nil, func(s *nixstore.Store) (value.Value, error) {
		return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
			activation, err := nixos.Back(w.Host(), s, a.Action)
			if err == nil {
				err = activation.Check(w.Host())
			}
			if err != nil {
				return nil, err
			}
			output, err := nixhost.Activate(c, w, activation)
			return activation.Changes().Set("output", value.String(output)), err
		})
	})
}

func collectGarbage(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	return nixhost.With(c, nil, func(s *nixstore.Store) (value.Value, error) {
		garbage, err := system.Write(c.Host, s.Collect)
		return nixhost.Collected(garbage), err
	})
}
