package pkg

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

type installedArgs struct {
	common
	Version             string        `arg:"version=None" doc:"A version, a pattern such as 1.2*, a range such as >=1.2,<2, or latest."`
	Sources             packages.List `arg:"sources=None" doc:"Package files, each NAME: URL."`
	Refresh             *call.Flag    `arg:"refresh=None" doc:"Whether to refresh the indexes before installing. By default once in a run."`
	AllowUpdates        bool          `arg:"allow_updates=False" doc:"Accept a version newer than the exact one."`
	Hold                *bool         `arg:"hold=None" doc:"Hold or release the packages."`
	ResolveCapabilities bool          `arg:"resolve_capabilities=False" doc:"Accept any package that provides the name, even if one has that name."`
	Debconf             string        `arg:"debconf=None" doc:"A file of debconf answers to set before installing."`
	VerifySSL           bool          `arg:"verify_ssl=True" doc:"Check the certificate of an https source."`
	Verify              value.Value   `arg:"pkg_verify=False" doc:"Reinstall a package whose files rpm finds altered. In place of True: a list with ignore_types and verify_options."`
}

// installation sorts the wanted packages by what they need.
type installation struct {
	*job
	*installedArgs
	wanted, missing, again, present []packages.Target
	// altered holds the files for whose sake a package is installed again.
	altered map[string][]string
	// pinned says that an installed version was compared with a wanted one.
	pinned bool
}

func installed(c *state.Context, a *installedArgs) (state.Result, error) {
	if emptyList(a.Pkgs) {
		return state.Done("No packages to install provided"), nil
	}
	if len(a.Pkgs) > 0 && len(a.Sources) > 0 {
		return state.Fail(`Only one of "pkgs" and "sources" is permitted.`), nil
	}
	j, err := newJob(c, &a.common, a.Refresh)
	if err != nil {
		return state.Result{}, err
	}
	in := &installation{job: j, installedArgs: a, altered: map[string][]string{}}
	if len(a.Sources) > 0 {
		downloads := source.Batch{Context: c.Context, Insecure: !a.VerifySSL}
		defer downloads.Discard()
		in.wanted, err = j.FileTargets(c.Host, a.Sources, downloads.Path)
	} else {
		in.wanted, err = j.Targets(c.Host, a.Name, a.Version, a.Pkgs)
	}
	if err == nil {
		err = in.sort()
	}
	if err != nil {
		return state.Result{}, err
	}
	if len(in.missing)+len(in.again) > 0 {
		return c.Change(state.Change{Preview: in.preview, Expect: in.expect, Apply: in.apply})
	}
	result := state.Done("All specified packages are already installed")
	if in.pinned {
		result.Comment += " and are at the desired version"
	}
	return in.holdOnly(result)
}

func (in *installation) sort() error {
	h := in.c.Host
	have, err := in.Inventory(h)
	if err != nil {
		return err
	}
	if err := in.resolveLatest(have); err != nil {
		return err
	}
	for _, t := range in.wanted {
		versions := have.Versions(h, t.Name)
		met := in.accepts(versions, t.Version)
		if versions == nil && t.Version == "" {
			if met, err = in.isVirtual(t.Name); err != nil {
				return err
			}
		}
		if met && have.Installed[t.Name] != nil && value.Truth(in.Verify) {
			how := call.Mixed(in.Verify).Keywords
			if in.altered[t.Name], err = in.Altered(h, t.Name, value.Strings(how.Get("ignore_types")), value.Strings(how.Get("verify_options"))); err != nil {
				return err
			}
		}
		switch {
		case versions != nil && in.Reinstall, in.altered[t.Name] != nil:
			in.again = append(in.again, t)
		case met:
			in.present = append(in.present, t)
			in.pinned = in.pinned || t.Version != "" && t.File == ""
		default:
			in.missing = append(in.missing, t)
		}
	}
	return nil
}

func (in *installation) accepts(versions []string, spec string) bool {
	_, met := in.Match(versions, spec, in.IgnoreEpoch)
	if !met && in.AllowUpdates && len(in.Sources) == 0 && packages.IsExact(spec) {
		_, met = in.Match(versions, ">="+strings.TrimLeft(spec, "= "), in.IgnoreEpoch)
	}
	return met
}

func (in *installation) resolveLatest(have *packages.Inventory) error {
	if !slices.ContainsFunc(in.wanted, func(t packages.Target) bool { return t.Version == packages.Latest }) {
		return nil
	}
	if err := in.refreshIndexes(); err != nil {
		return err
	}
	newer, err := in.Newer(in.c.Host, packages.Names(in.wanted), in.options)
	for i, t := range in.wanted {
		if t.Version == packages.Latest {
			versions := append([]string{""}, have.Versions(in.c.Host, t.Name)...)
			in.wanted[i].Version = cmp.Or(newer[t.Name], versions[len(versions)-1])
		}
	}
	return err
}

// isVirtual reports whether an installed package provides a name that no real package has.
func (in *installation) isVirtual(name string) (bool, error) {
	provided, err := in.Provided(in.c.Host, name)
	if err != nil || !provided || in.ResolveCapabilities {
		return provided, err
	}
	if err := in.refreshIndexes(); err != nil {
		return false, err
	}
	offers, err := in.Offers(in.c.Host, []string{name}, in.options)
	return offers[name].Candidate == "", err
}
