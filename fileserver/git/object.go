package git

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A signature covers an object's own bytes, so objects are read from those
// bytes here, where go-git would decode and encode them again.

type objectID = plumbing.Hash

const idLength = len(objectID{})

// newObjectHash starts the hash that is an object's ID.
func newObjectHash(kind plumbing.ObjectType, size int64) hash.Hash {
	sum := sha1.New()
	sum.Write(append(strconv.AppendInt(append(kind.Bytes(), ' '), size, 10), 0))
	return sum
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }

func isWholeID(text string) bool { return len(text) == 2*idLength && isHex(text) }

// firstLink returns the ID on the first line: a tag's object, or a commit's tree.
func firstLink(data []byte, field string) (objectID, error) {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	id, ok := strings.CutPrefix(string(line), field+" ")
	if !ok || !isWholeID(id) {
		return objectID{}, fmt.Errorf("an object names no %s", field)
	}
	return plumbing.NewHash(id), nil
}

// splitTag separates a tag from the signature at its end, and finds its name.
func splitTag(data []byte) (signed, signature []byte, name string) {
	start, offset := len(data), 0
	for line := range bytes.Lines(data) {
		for _, kind := range []string{"PGP SIGNATURE", "PGP MESSAGE", "SSH SIGNATURE", "SIGNED MESSAGE"} {
			if bytes.HasPrefix(line, []byte("-----BEGIN "+kind+"-----")) {
				start = offset
			}
		}
		offset += len(line)
	}
	// Git fixes the order of the first lines: object, type, tag.
	if lines := strings.SplitN(string(data[:start]), "\n", 4); len(lines) == 4 && strings.HasPrefix(lines[2], "tag ") {
		name = lines[2][len("tag "):]
	}
	return data[:start], data[start:], name
}

// splitCommit separates a commit from the signature among its headers.
func splitCommit(data []byte) (signed, signature []byte) {
	field, inHeaders := "", true
	for line := range bytes.Lines(data) {
		name, rest, _ := bytes.Cut(line, []byte(" "))
		if inHeaders = inHeaders && line[0] != '\n'; len(name) > 0 {
			field = string(name)
		}
		switch {
		case !inHeaders || field != "gpgsig" && field != "gpgsig-sha256":
			signed = append(signed, line...)
		case field == "gpgsig":
			signature = append(signature, rest...)
		}
	}
	return signed, signature
}

// treeEntry is one name in a folder.
type treeEntry struct {
	name string
	mode fs.FileMode
	id   objectID
}

var errMalformedTree = errors.New("a folder in the repository is malformed")

// parseTree returns a tree's entries by name, without its submodules.
func parseTree(data []byte) ([]treeEntry, error) {
	const usualEntry = 36
	entries := make([]treeEntry, 0, len(data)/usualEntry)
	for text := string(data); text != ""; {
		space, end := strings.IndexByte(text, ' '), strings.IndexByte(text, 0)
		if space < 0 || end < space || len(text) < end+1+idLength {
			return nil, errMalformedTree
		}
		entry := treeEntry{name: text[space+1 : end]}
		copy(entry.id[:], text[end+1:])
		if entry.name == "" || entry.name == "." || entry.name == ".." || strings.IndexByte(entry.name, '/') >= 0 {
			return nil, fmt.Errorf("a folder in the repository holds the forbidden name %q", entry.name)
		}
		mode := text[:space]
		switch text = text[end+1+idLength:]; mode {
		case "100644", "100664":
			entry.mode = 0o644
		case "100755":
			entry.mode = 0o755
		case "40000", "040000":
			entry.mode = fs.ModeDir | 0o755
		case "120000":
			entry.mode = fs.ModeSymlink | 0o777
		case "160000":
			continue
		default:
			return nil, errMalformedTree
		}
		entries = append(entries, entry)
	}
	// Git sorts a folder as if its name ended in a slash.
	slices.SortFunc(entries, func(a, b treeEntry) int { return strings.Compare(a.name, b.name) })
	for i := 1; i < len(entries); i++ {
		if entries[i].name == entries[i-1].name {
			return nil, fmt.Errorf("a folder in the repository holds %q twice", entries[i].name)
		}
	}
	return entries, nil
}

// linksOf returns the objects that a checkout of a tag, a commit or a tree needs.
func linksOf(kind plumbing.ObjectType, data []byte) ([]objectID, error) {
	if kind != plumbing.TreeObject {
		id, err := firstLink(data, map[plumbing.ObjectType]string{plumbing.TagObject: "object", plumbing.CommitObject: "tree"}[kind])
		return []objectID{id}, err
	}
	entries, err := parseTree(data)
	ids := make([]objectID, len(entries))
	for i, entry := range entries {
		ids[i] = entry.id
	}
	return ids, err
}
