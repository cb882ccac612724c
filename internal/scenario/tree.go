package scenario

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// longestShown is the size above which a file is shown by its hash.
const longestShown = 8 << 10

func tree(out io.Writer, args []string) error {
	flags := flag.NewFlagSet("tree", flag.ContinueOnError)
	muteContents := flags.Bool("mute-contents", false, "leave out what the files hold")
	if err := flags.Parse(args); err != nil {
		return err
	}
	for _, top := range flags.Args() {
		err := filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
			if info == nil && errors.Is(err, fs.ErrNotExist) {
				fmt.Fprintln(out, path, "is missing")
				return nil
			}
			if err != nil {
				return err
			}
			fmt.Fprintln(out, describe(path, info))
			if *muteContents || !info.Mode().IsRegular() {
				return nil
			}
			return printContents(out, path)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func describe(path string, info fs.FileInfo) string {
	raw := info.Sys().(*syscall.Stat_t)
	line := fmt.Sprintf("%s %04o", path, raw.Mode&0o7777)
	switch kind := info.Mode().Type(); kind {
	case 0:
	case fs.ModeDir:
		line = fmt.Sprintf("%s/ %04o", strings.TrimSuffix(path, "/"), raw.Mode&0o7777)
	case fs.ModeSymlink:
		target, _ := os.Readlink(path) // It was a link a moment ago.
		line = path + " -> " + target
	default:
		line += " type " + strings.TrimRight(kind.String(), "-")
	}
	if os.Getenv(onHostVariable) != "" {
		userName, groupName := owners(int(raw.Uid), int(raw.Gid))
		line += " " + userName + ":" + groupName
	}
	return line
}

func printContents(out io.Writer, path string) error {
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		fmt.Fprintln(out, "  unreadable")
	case err != nil || len(data) == 0:
		return err
	case len(data) > longestShown || bytes.IndexByte(data, 0) >= 0:
		fmt.Fprintf(out, "  %d bytes, sha256 %x\n", len(data), sha256.Sum256(data))
	default:
		text, ended := strings.CutSuffix(string(data), "\n")
		if !ended {
			text += " (no-eol)"
		}
		printBlock(out, "  | ", text)
	}
	return nil
}
