package havsorm

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/nixhost"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

type garbageArgs struct {
	Name     string  `arg:"name" doc:"Not used."`
	KeepFree *string `arg:"keep_free=None" doc:"Collect only if the store's file system has less free than this: bytes, or a size such as '10G'."`
}

func garbageCollected(j *job, a *garbageArgs) error {
	var floor float64
	if a.KeepFree != nil {
		var err error
		if floor, err = parseSize(*a.KeepFree); err != nil {
			return err
		}
	}
	if exists, err := j.store.Exists(); !exists {
		j.otherwise("There is no Nix store")
		return err
	}
	isShort := func() (bool, error) {
		free, err := j.store.Free()
		return float64(free) < floor, err
	}
	if short, err := isShort(); err != nil {
		return err
	} else if a.KeepFree != nil && !short {
		j.otherwise("At least %s is free", *a.KeepFree)
		return nil
	}
	dead, err := j.store.Dead(j.c.Host)
	if err == nil && len(dead) > 0 {
		err = j.collect("Would delete "+count(len(dead), "store path"), dead)
	} else if free, _ := j.store.Free(); err != nil && free == 0 { // Even reading the database can need room, which a collection makes first.
		err = j.collect(fmt.Sprintf("Would collect garbage, which cannot be listed on a full disk: %v", err), nil)
	}
	j.otherwise("There is no garbage")
	if short, _ := isShort(); short && j.result.Status == state.Succeeded {
		j.result.Comment += fmt.Sprintf(", and less than %s is free", *a.KeepFree)
	}
	return err
}

func (j *job) collect(comment string, dead []string) error {
	return j.change(state.Change{
		Comment: comment,
		Changes: value.NewDict().Set("deleted", value.StringList(dead...)),
		Expect:  state.NothingNew,
		Apply: func(w system.Writer) (state.Result, error) {
			garbage, err := j.store.Collect(w)
			if len(garbage.Paths) == 0 {
				return state.Result{}, err
			}
			result := state.Done("Deleted %s", count(len(garbage.Paths), "store path")).With(nixhost.Collected(garbage))
			result.Add(state.Result{}, err)
			return result, nil
		},
	})
}

// parseSize reads a size as Nix does, in powers of 1024.
func parseSize(text string) (float64, error) {
	parts := regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([KMGT])I?)?B?$`).FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return 0, call.BadArgument("keep_free", "keep_free must be a size, such as 500M or 10G, not %q", text)
	}
	size, err := strconv.ParseFloat(parts[1], 64)
	if parts[2] != "" {
		size *= float64(int64(1) << (10 * (1 + strings.Index("KMGT", parts[2]))))
	}
	return size, err
}
