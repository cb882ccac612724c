package extension

import (
	"errors"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// Beacon validates the settings of one of _beacons, and returns the function
// that polls it. That is nil if the tree has no such beacon.
func (t *Tree) Beacon(c *minion.Context, name string, settings value.Value) (func(*minion.Context) ([]*value.Dict, error), error) {
	if t.find(c, Beacons, name+".beacon", false) == nil {
		if reason := t.explain(c, Beacons, name); reason != "" {
			return nil, errors.New(reason)
		}
		return nil, nil
	}
	args := func() call.Args { return call.Args{Positional: []value.Value{value.DeepCopy(settings)}} }
	if t.find(c, Beacons, name+".validate", false) != nil {
		verdict, err := t.Call(c, Beacons, name+".validate", args())
		if parts := value.Items(verdict); err != nil {
			return nil, err
		} else if len(parts) > 0 && !value.Truth(parts[0]) {
			return nil, errors.New(value.Str(parts[len(parts)-1]))
		}
	}
	return func(c *minion.Context) (events []*value.Dict, err error) {
		seen, err := t.Call(c, Beacons, name+".beacon", args())
		if err == nil {
			err = call.Unpack(&events, seen)
		}
		return events, err
	}, nil
}
