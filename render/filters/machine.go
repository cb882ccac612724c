package filters

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/ncruces/go-strftime"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/nss"
	"pinch/internal/system/process"
	"pinch/internal/textedit"
	"pinch/internal/value"
	"pinch/render/jinja"
)

// machineFilters read this host's files, accounts and clock.
func machineFilters() []*jinja.Filter {
	date := jinja.NewFilter("strftime", "A Unix time, or now for None, as local time in a format.", dateFilter)
	return []*jinja.Filter{
		date, date.Alias("date_format"),
		binaryFilter("which", "The path of a program, or None.", func(program string, _ *call.NoArgs) (value.Value, error) {
			if found := process.Which(program); found != "" {
				return value.String(found), nil
			}
			return value.None, nil
		}),
		binaryFilter("is_empty", "Whether the file exists and is empty.", func(path string, _ *call.NoArgs) (value.Value, error) {
			info, err := os.Stat(path)
			return value.Bool(err == nil && info.Size() == 0), nil
		}),
		binaryFilter("is_text_file", "Whether the file starts with text.", func(path string, a *blockArgs) (value.Value, error) {
			head, err := files.OnDisk(path, a.Size).Head(a.Size)
			return value.Bool(err == nil && !textedit.IsBinary(head)), nil
		}),
		binaryFilter("is_bin_file", "Whether the file is binary.", func(path string, _ *call.NoArgs) (value.Value, error) {
			const sampled = 2048
			head, err := files.OnDisk(path, sampled).Head(sampled)
			return value.Bool(err == nil && textedit.IsBinary(head)), nil
		}),
		binaryFilter("file_hashsum", "The hash of the file, in hexadecimal.", fileHash),
		binaryFilter("list_files", "The folder and every path below it.", listFiles),
		jinja.NewFilter("get_uid", "The ID of a user, or of the current one for None.", userID),
	}
}

type blockArgs struct {
	Size int64 `arg:"blocksize=512" doc:"How many bytes to look at."`
}

type fileHashArgs struct {
	Algorithm string       `arg:"form='sha256'" doc:"The algorithm."`
	_         call.Ignored `arg:"chunk_size=65536"`
}

func fileHash(path string, a *fileHashArgs) (value.Value, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	digest, err := files.OnDisk(path, info.Size()).Hash(a.Algorithm)
	return value.String(digest), err
}

func listFiles(folder string, _ *call.NoArgs) (value.Value, error) {
	paths := value.StringList(folder)
	return paths, fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, unreadable error) error {
		if path != "." && unreadable == nil {
			paths.Append(value.String(filepath.Join(folder, path)))
		}
		return nil
	})
}

func userID(s *jinja.State, v value.Value, _ *call.NoArgs) (value.Value, error) {
	if value.IsNone(v) {
		return value.Int(os.Geteuid()), nil
	}
	machine := system.NewHost(s.Context, host(s).Log())
	user, err := nss.Users(machine).ByName(machine, value.Str(v))
	if user == nil {
		return value.None, err
	}
	return value.Int(user.UID), nil
}

type dateArgs struct {
	Format string `arg:"format='%Y-%m-%d'" doc:"The format, as for strftime."`
}

func dateFilter(_ *jinja.State, v value.Value, a *dateArgs) (value.Value, error) {
	const year10000 = 253402300800
	moment := time.Now()
	if seconds, ok := jinja.ToFloat(v); ok && math.Abs(seconds) < year10000 {
		moment = time.UnixMicro(int64(math.Round(seconds * 1e6)))
	} else if !value.IsNone(v) && value.Str(v) != "now" {
		if moment, ok = parseDate(value.Str(v)); !ok {
			return nil, fmt.Errorf("%s is no Unix time, and no date such as 2030-12-31 23:59:00", value.Repr(v))
		}
	}
	return value.String(strftime.Format(a.Format, moment)), nil
}

func parseDate(text string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339, "2006-01-02T15:04:05", "2006/01/02"} {
		if moment, err := time.ParseInLocation(layout, text, time.Local); err == nil { //nolint:gosmopolitan // Salt uses local time.
			return moment, true
		}
	}
	return time.Time{}, false
}
