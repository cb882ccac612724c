// Package bundle reads and writes the one file that carries a tree to a host:
//
//	[pinch itself] ZIP archive [SSH signature] trailer line
//
// docs/bundles.md describes the format. Every later release must read it.
package bundle

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"pinch/fileserver"
)

const (
	// Version is the newest format that this release reads, and the one it writes.
	Version = 1
	// Namespace keeps a signature made for anything else from passing for a bundle's.
	Namespace = "pinch-bundle"

	manifestName, optionsName = "manifest.json", "options.yaml"
	pillarName, sealedName    = "pillar.zip", "pillar.zip.age"
	downloadsFolder           = "downloads"
)

// manifest describes the archive that holds it: the states, or the pillar.
type manifest struct {
	Version int `json:"version"`
	// Envs are the environments that are listed. Roots may serve others.
	Envs  []string `json:"envs"`
	Roots []mount  `json:"roots"`
	// Git has, for each 'git' entry of ext_pillar, its remotes by what __env__ stands for.
	Git []map[string][]mount `json:"git,omitempty"`
	// Folders are those that other external pillars read, with their paths as Env.
	Folders []mount `json:"folders,omitempty"`
}

// mount puts a folder of the archive into an environment.
type mount struct {
	Env      string               `json:"env"`
	Folder   string               `json:"folder"`
	Mounted  bool                 `json:"mounted,omitempty"`
	Revision *fileserver.Revision `json:"revision,omitempty"`
}

// trailer is the last line. It has a fixed width, and is text so that a shell can read it.
type trailer struct {
	version int
	// signed is the length of what the digest and the signature cover: all before the signature.
	signed int64
	digest []byte
}

const trailerLength = int64(len("\npinch-bundle 0001 ") + 16 + 1 + 2*sha256.Size + 1)

func (t trailer) String() string {
	return fmt.Sprintf("\npinch-bundle %04d %016d %x\n", t.version, t.signed, t.digest)
}

var errNoTrailer = errors.New("it is not a bundle, or it is cut short or damaged at its end")

func readTrailer(file io.ReaderAt, size int64) (t trailer, err error) {
	line := make([]byte, trailerLength)
	if _, err := file.ReadAt(line, size-trailerLength); err != nil {
		return t, errNoTrailer
	}
	_, err = fmt.Sscanf(string(line), "\npinch-bundle %d %d %x\n", &t.version, &t.signed, &t.digest)
	switch {
	case t.version > Version:
		return t, fmt.Errorf("it has format %d, and this pinch reads up to format %d; it needs a newer pinch", t.version, Version)
	case err != nil || t.String() != string(line) || t.version < 1 || t.signed < 0 || t.signed > size-trailerLength:
		return t, errNoTrailer
	}
	return t, nil
}

// Follows reports whether a bundle, whole or not, comes after the program in a file.
func Follows(file io.ReaderAt, programSize, size int64) bool {
	if size <= programSize {
		return false
	}
	start := make([]byte, 4)
	_, _ = file.ReadAt(start, programSize)
	_, err := readTrailer(file, size)
	return string(start) == "PK\x03\x04" || !errors.Is(err, errNoTrailer)
}
