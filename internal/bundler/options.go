package bundler

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/config"
	"pinch/internal/value"
)

// belongsToHost is true of the options that no bundle may set, or that it holds in another form.
func belongsToHost(name string) bool {
	return slices.Contains(strings.Fields(`id root_dir cachedir grains pki_dir sock_dir pidfile log_file extension_modules include
		default_include file_roots pillar_roots fileserver_backend file_client master pillar ext_pillar gpg_keydir age_keydir
		proxy_username proxy_password file_ignore_glob file_ignore_regex fileserver_followsymlinks bundle_trusted_keys bundle_identity test`), name) ||
		strings.HasPrefix(name, "gitfs_") || strings.HasPrefix(name, "minion_id_") || strings.HasPrefix(name, "git_pillar_") && name != "git_pillar_includes"
}

// isOfNoUseToTree is true of the options about output, grains and the network. Nobody misses them in a bundle.
func isOfNoUseToTree(name string) bool {
	starts := strings.Fields("log_ state_ output color strict retcode_ mask_ pillar_mask_ enable_ grains_ http_ proxy_ no_proxy ca_bundle")
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
}

func pick(options *value.Dict, names ...string) *value.Dict {
	picked := value.NewDict()
	for _, name := range names {
		if options.Has(name) {
			picked.Set(name, options.Get(name))
		}
	}
	return picked
}

func (b *bundler) stateOptions() (*value.Dict, error) {
	given := b.c.Config.Given
	for _, name := range b.Options {
		if belongsToHost(name) {
			return nil, fmt.Errorf("the option %s is never packed: it comes from the host that runs the bundle", name)
		} else if !given.Has(name) {
			return nil, fmt.Errorf("the configuration does not set the option %s", name)
		}
	}
	packed := pick(given, slices.Sorted(slices.Values(append(config.TreeOptions(), b.Options...)))...)
	var left []string
	for key := range given.Iterate() {
		name := value.Str(key)
		if !packed.Has(name) && !belongsToHost(name) && !isOfNoUseToTree(name) {
			left = append(left, name)
		}
	}
	if len(left) > 0 {
		b.c.Log.Warnf("These options are not packed, unless --with-option names them: %s", strings.Join(left, ", "))
	}
	return packed, nil
}

// Unpacked returns the options that a bundle sets on the host that runs it.
func Unpacked(states, pillar *value.Dict) *value.Dict {
	options := states.Clone()
	for key := range states.Iterate() {
		if belongsToHost(value.Str(key)) {
			options.Remove(key)
		}
	}
	// The host's own external pillars belong to another tree.
	return options.Set("ext_pillar", value.NewList()).Update(pick(pillar, "pillar", "ext_pillar"))
}
