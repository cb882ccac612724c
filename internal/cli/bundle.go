package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"github.com/urfave/cli/v2"

	"pinch/converge"
	"pinch/fileserver/bundle"
	"pinch/internal/binaries"
	"pinch/internal/bundler"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/sshclient"
	"pinch/internal/system"
	"pinch/internal/system/files"
)

func bundleCommand() command {
	return command{
		name: "bundle", arguments: "-o FILE [SLS]...", summary: "pack the states and the pillar into one file",
		flags: func() []cli.Flag {
			return []cli.Flag{
				textFlag("output-file", "write the bundle to `FILE`", "o", "out-file"),
				textFlag("sign", "sign it with the SSH key in `FILE`, or with the agent's copy of it"),
				toggleFlag("executable", "put pinch in it, so that it runs by itself"),
				textFlag("arch", "with --executable, for `ARCH`: amd64 or arm64 (default: this host's)"),
				toggleFlag("with-downloads", "add the http(s) sources of every SLS, or of the named ones"),
				listFlag("encrypt-to", "encrypt the pillar to an age or SSH public `KEY`"),
				listFlag("saltenv", "pack only the environment `NAME` of the states"),
				listFlag("with-option", "also pack the configuration option `NAME`"),
			}
		},
		run: makeBundle,
	}
}

func makeBundle(flags *cli.Context) error {
	switch {
	case flags.String("output-file") == "":
		return usageError("name the file to write, with -o")
	case flags.IsSet("arch") && !flags.Bool("executable"):
		return usageError("--arch needs --executable")
	case flags.NArg() > 0 && !flags.Bool("with-downloads"):
		return usageError("a bundle holds the whole tree; '%s' can only choose the SLS for --with-downloads", flags.Args().First())
	}
	path, err := filepath.Abs(flags.String("output-file"))
	if err != nil {
		return err
	}
	recipients, err := parseRecipients(flags.StringSlice("encrypt-to"))
	if err != nil {
		return err
	}
	c, err := setUp(flags)
	if err != nil {
		return err
	}
	choices := bundler.Choices{
		Envs: flags.StringSlice("saltenv"), Options: flags.StringSlice("with-option"), Sealed: len(recipients) > 0,
		Output: path, Private: []string{sshclient.ExpandHome(flags.String("sign"))},
	}
	contents, err := bundler.Gather(c, choices)
	if err == nil {
		contents.Recipients = recipients
		err = completeBundle(c, flags, contents)
	}
	if err == nil {
		err = saveBundle(c, path, contents)
	}
	return errors.Join(err, c.Host.Close())
}

func parseRecipients(keys []string) (recipients []age.Recipient, err error) {
	for _, key := range keys {
		more, err := age.ParseRecipients(strings.NewReader(key))
		if err != nil {
			recipient, err := agessh.ParseRecipient(key)
			if more = []age.Recipient{recipient}; err != nil { // It may be a secret key, so it is not shown.
				return nil, usageError("--encrypt-to needs a public key that starts with age1, ssh-ed25519 or ssh-rsa")
			}
		}
		recipients = append(recipients, more...)
	}
	return recipients, nil
}

func completeBundle(c *minion.Context, flags *cli.Context, contents *bundle.Contents) (err error) {
	if flags.IsSet("sign") {
		keyring := &sshclient.Keyring{}
		c.Host.AtExit(keyring.Close)
		if contents.Signer, err = keyring.Load(flags.String("sign"), ""); err != nil {
			return fmt.Errorf("--sign: %w", err)
		}
	}
	if flags.Bool("executable") {
		program, err := binaries.Find(flags.String("arch"))
		if err != nil {
			return err
		}
		c.Host.AtExit(program.Close)
		contents.Program = program.SectionReader
	}
	if flags.Bool("with-downloads") {
		contents.Downloads, err = gatherDownloads(c, contents.States.Envs, flags.Args().Slice())
	}
	return err
}

// gatherDownloads renders each SLS by itself, since the top file may give the other host any of them.
func gatherDownloads(c *minion.Context, envs, named []string) (bundler.Downloads, error) {
	if _, err := c.Pillar(); err != nil {
		return nil, err
	}
	if len(named) > 0 {
		envs, named = []string{c.Saltenv}, strings.Split(strings.Join(named, ","), ",")
	}
	downloads := bundler.Downloads{}
	for _, env := range envs {
		within, names := converge.DryRun(source.InEnv(c, env)), named
		if len(named) == 0 {
			names, _ = c.Files.SLSNames(env, ".") // The same files were just listed for packing.
		}
		for _, sls := range names {
			if sls+".sls" == c.Opts.Text("state_top") {
				continue
			}
			high, err := converge.Compile(within, []converge.Ref{{Env: env, SLS: sls}})
			if high == nil || err != nil && len(named) > 0 {
				return nil, err
			} else if err != nil {
				reason, _, _ := strings.Cut(err.Error(), "\n")
				c.Log.Warnf("The downloads of '%s' may be missing, since it does not render here: %s", sls, reason)
			}
			if err := downloads.Add(within, high.Value()); err != nil {
				return nil, fmt.Errorf("in the SLS '%s': %w", sls, err)
			}
		}
	}
	return downloads, nil
}

func saveBundle(c *minion.Context, path string, contents *bundle.Contents) error {
	mode, inTheClear := files.Mode(0o666&^c.Host.Umask), contents.Pillar != nil && len(contents.Recipients) == 0
	if inTheClear {
		mode = 0o600
	}
	if contents.Program != nil {
		mode |= mode & 0o444 >> 2
	}
	stream := files.Stream(-1, func() (io.ReadCloser, error) {
		r, w := io.Pipe()
		go func() { _ = w.CloseWithError(cmp.Or(bundle.Write(w, contents), c.Files.Err())) }()
		return r, nil
	})
	_, err := system.Write(c.Host, func(w system.Writer) (struct{}, error) {
		return struct{}{}, files.Write(w, path, stream, files.Attrs{}.WithMode(mode))
	})
	if err == nil && inTheClear {
		fmt.Fprintf(os.Stderr, "%s holds the pillar in the clear, so it has mode %s; --encrypt-to protects it\n", path, mode)
	}
	return err
}
