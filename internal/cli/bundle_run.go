package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"github.com/urfave/cli/v2"
	"golang.org/x/crypto/ssh"

	"pinch/fileserver"
	"pinch/fileserver/bundle"
	"pinch/internal/binaries"
	"pinch/internal/bundler"
	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/trust"
	"pinch/internal/value"
	"pinch/render/secret"
)

func bundleFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("bundle", "take the states and the pillar from the bundle `FILE`"),
		listFlag("trusted-key", "demand that a key in `FILE` signed the bundle"),
		listFlag("identity", "decrypt the bundle's pillar with the age or SSH key in `FILE`"),
	}
}

// carried is the bundle that a run reads.
type carried struct {
	*bundle.Bundle
	pillar          *bundle.Archive
	underHostPillar bool
}

// bundleFile opens what --bundle names, or else this program if it carries a
// bundle. Otherwise the file is nil. It stays open to the end of the process.
func bundleFile(flags *cli.Context) (file *os.File, name string, size int64, err error) {
	name, programSize := flags.String("bundle"), int64(0)
	if flags.IsSet("bundle") {
		if file, err = os.Open(name); err != nil {
			return nil, "", 0, fmt.Errorf("cannot open the bundle: %w", err)
		}
	} else if self, _ := binaries.Self(); self != nil {
		file, name, programSize = self.File, os.Args[0], self.Size()
	} else {
		return nil, "", 0, nil
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = fmt.Errorf("the bundle %s is not a regular file", name)
	case flags.IsSet("bundle") || bundle.Follows(file, programSize, info.Size()):
		return file, name, info.Size(), nil
	}
	_ = file.Close()
	return nil, "", 0, err
}

// openBundle verifies the run's bundle, and lays its options over the host's.
// It returns nil if there is none.
func openBundle(flags *cli.Context, settings *config.Config, fromFlags *value.Dict, log *diag.Log) (*carried, error) {
	file, name, size, err := bundleFile(flags)
	switch {
	case err != nil:
		return nil, err
	case file == nil && (flags.IsSet("trusted-key") || flags.IsSet("identity")):
		return nil, usageError("--trusted-key and --identity need a bundle; for Git, set gitfs_trusted_keys")
	case file == nil:
		return nil, nil
	case flags.IsSet("file-root"):
		return nil, usageError("--file-root cannot be used with a bundle")
	}
	keys, err := trust.Load(filesFrom(flags, "trusted-key", settings, "bundle_trusted_keys")...)
	if err != nil {
		return nil, err
	}
	if keys == nil && settings.Given.Has("bundle_trusted_keys") {
		return nil, diag.Errorf(settings.Pos("bundle_trusted_keys"), "bundle_trusted_keys names no file; remove the option to check no signature")
	}
	identities, err := readIdentities(filesFrom(flags, "identity", settings, "bundle_identity"))
	if err != nil {
		return nil, err
	}
	b := &carried{underHostPillar: flags.IsSet("pillar-root")}
	if b.Bundle, err = bundle.Open(name, file, size, keys); err == nil {
		b.pillar, err = b.Pillar(identities)
	}
	switch {
	case errors.Is(err, bundle.ErrSealed):
		return nil, fmt.Errorf("cannot use the bundle %s: %w; name the key with --identity", name, err)
	case err != nil:
		return nil, fmt.Errorf("cannot use the bundle %s: %w", name, err)
	case b.Signer != "":
		log.Infof("The bundle %s is signed by %s", name, b.Signer)
	case b.SignedBy != nil:
		log.Warnf("The bundle %s is signed by %s, but was not verified: no --trusted-key was given", name, ssh.FingerprintSHA256(b.SignedBy))
	}
	return b, settings.Overlay(bundler.Unpacked(b.States.Options, b.pillar.Options), fromFlags)
}

// filesFrom returns the files that a flag names, or else an option.
func filesFrom(flags *cli.Context, flag string, settings *config.Config, option string) (paths []string) {
	if flags.IsSet(flag) {
		return flags.StringSlice(flag)
	}
	for _, path := range value.Strings(settings.Opts.Get(option)) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(settings.Dir, path)
		}
		paths = append(paths, path)
	}
	return paths
}

func readIdentities(paths []string) (identities []age.Identity, err error) {
	for _, path := range paths {
		source, err := diag.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the identity: %w", err)
		}
		text := secret.Tidy(source.Text)
		more, err := age.ParseIdentities(strings.NewReader(text))
		if err != nil {
			identity, err := agessh.ParseIdentity([]byte(text))
			if more = []age.Identity{identity}; err != nil {
				return nil, fmt.Errorf("%s holds neither an age identity nor an SSH private key without a passphrase", path)
			}
		}
		identities = append(identities, more...)
	}
	return identities, nil
}

// mount makes the bundle the only source of states and pillar. A --pillar-root lies over its pillar.
func (b *carried) mount(m *minion.Minion, _ *system.Host) (*fileserver.Server, error) {
	m.PillarFiles, m.GitPillar, m.Carried = fileserver.New(b.pillar), b.pillar.GitPillar, b.Download
	m.CarriedFolder = b.pillar.Folder
	if b.underHostPillar {
		m.PillarFiles = fileserver.New(mountRoots(m.Config.Opts.Dict("pillar_roots")), b.pillar)
	}
	server := fileserver.New(b.States)
	for _, root := range server.Roots(m.Config.Saltenv()) {
		if root.Revision != nil {
			m.Log.Infof("Environment '%s': %v", m.Config.Saltenv(), root.Revision)
		}
	}
	return server, nil
}
