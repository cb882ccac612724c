package archive

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/source"
	"pinch/internal/system/files"
)

// record holds the hashes of the archive last extracted into a folder. The
// cache has one under the archive's URL, and one under the names of its
// members, which finds a new version that has another URL.
type record []string

func (r record) has(sum string) bool { return slices.Contains(r, sum) }

func (j *job) recordPath(key string) string {
	return source.InCache(j.c.Context, "archive_hash", fmt.Sprintf("%x", sha256.Sum256([]byte(j.folder+"\x00"+key))))
}

// startPath names a file that exists from the start of an extraction to its end.
// That all names are there, or if_missing's, does not show that it ended.
func (j *job) startPath() string { return j.recordPath(j.c.Chunk.Key()) + ".started" }

func (j *job) recorded(key string) record {
	text, _, _ := files.ReadText(j.c.Host, j.recordPath(key)) // An unreadable record is none.
	return strings.Fields(text)
}

func (j *job) keys() []string {
	names := make([]string, len(j.members))
	for i, m := range j.members {
		names[i] = m.Path
	}
	slices.Sort(names)
	return []string{j.url, strings.Join(names, "\x00")}
}

// outdated reports whether another archive is known to have been extracted here.
func (j *job) outdated() (bool, error) {
	var err error
	if j.digest != nil && j.digest.Algorithm == "sha256" && !strings.HasPrefix(j.url, "salt://") {
		j.sum = j.digest.Sum
	} else if j.sum, err = j.archive.Content.Hash("sha256"); err != nil {
		return false, err
	}
	return slices.ContainsFunc(j.keys(), func(key string) bool {
		r := j.recorded(key)
		return len(r) > 0 && !r.has(j.sum)
	}), nil
}

// adopt records an archive whose files were there already, so that its successor is noticed.
func (j *job) adopt() error {
	if len(j.recorded(j.url)) > 0 {
		return nil
	}
	return j.remember()
}

func (j *job) remember() error {
	text := j.sum + "\n"
	if j.digest != nil {
		text += j.digest.Sum + "\n"
	}
	var failures []error
	for _, key := range j.keys() {
		failures = append(failures, source.Store(j.c.Context, j.recordPath(key), files.Text(text)))
	}
	return errors.Join(failures...)
}
