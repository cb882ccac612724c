package bundle

import (
	"archive/zip"
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"

	"filippo.io/age"
	"golang.org/x/crypto/ssh"

	"pinch/fileserver"
	"pinch/internal/trust"
	"pinch/internal/value"
	"pinch/render/yaml"
)

// Contents is what goes into a bundle. The same contents give the same bytes,
// unless the pillar is encrypted.
type Contents struct {
	// Program, if set, makes the bundle executable.
	Program *io.SectionReader
	States  Part
	// Pillar may be nil. With Recipients it is encrypted.
	Pillar     *Part
	Recipients []age.Recipient
	// Downloads opens each download, by DownloadName.
	Downloads map[string]func() (io.ReadCloser, error)
	Signer    ssh.Signer
}

// Part is the states or the pillar.
type Part struct {
	Options *value.Dict
	Envs    []string
	Layers  []Layer
	// Git has, for each 'git' entry of ext_pillar, its remotes by what __env__ stands for.
	Git []map[string][]Layer
	// Folders are those that other external pillars read, with their paths as Env.
	Folders []Layer
}

// Layer is a root, with the entries of it to pack.
type Layer struct {
	fileserver.Layer
	Entries []*fileserver.Entry
}

// Write writes a bundle.
func Write(to io.Writer, c *Contents) error {
	buffered := bufio.NewWriterSize(to, 256<<10)
	sum, counter := sha256.New(), &countingWriter{}
	signed := io.MultiWriter(buffered, sum, counter)
	if c.Program != nil {
		if _, err := io.Copy(signed, io.NewSectionReader(c.Program, 0, c.Program.Size())); err != nil {
			return err
		}
	}
	w := newArchiveWriter(signed)
	w.SetOffset(counter.n)
	if err := c.writeArchive(w); err != nil {
		return err
	}
	end := trailer{Version, counter.n, sum.Sum(nil)}
	var signature []byte
	if c.Signer != nil {
		var err error
		if signature, err = trust.SignSSH(c.Signer, end.digest, Namespace); err != nil {
			return fmt.Errorf("cannot sign: %w", err)
		}
	}
	_, _ = buffered.WriteString(string(signature) + end.String()) // Flush reports a failure.
	return buffered.Flush()
}

type countingWriter struct{ n int64 }

func (w *countingWriter) Write(p []byte) (int, error) {
	w.n += int64(len(p))
	return len(p), nil
}

func (c *Contents) writeArchive(w *archiveWriter) error {
	if err := w.addPart(&c.States); err != nil {
		return err
	}
	if c.Pillar != nil {
		if err := c.addPillar(w); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Downloads)) {
		// Most downloads are compressed already.
		if err := w.add(newHeader(name, 0o644, zip.Store), c.Downloads[name]); err != nil {
			return err
		}
	}
	return w.Close()
}

// addPillar writes an archive within the archive, so that encryption hides its names too.
func (c *Contents) addPillar(w *archiveWriter) error {
	name := pillarName
	if len(c.Recipients) > 0 {
		name = sealedName
	}
	to, err := w.CreateHeader(newHeader(name, 0o600, zip.Store))
	finish := func() error { return nil }
	if err == nil && name == sealedName {
		var sealed io.WriteCloser
		if sealed, err = age.Encrypt(to, c.Recipients...); err == nil {
			to, finish = sealed, sealed.Close
		}
	}
	if err != nil {
		return err
	}
	inner := newArchiveWriter(to)
	return errors.Join(inner.addPart(c.Pillar), inner.Close(), finish())
}

type archiveWriter struct {
	*zip.Writer
	// folders says where each root went, by its name. Environments may share one.
	folders map[string]string
}

func newArchiveWriter(to io.Writer) *archiveWriter {
	return &archiveWriter{zip.NewWriter(to), map[string]string{}}
}

func newHeader(name string, mode fs.FileMode, method uint16) *zip.FileHeader {
	const firstDayOf1980 = 1<<5 | 1
	header := &zip.FileHeader{Name: name, Method: method, ModifiedDate: firstDayOf1980} // Modified would add a field to each entry.
	header.SetMode(mode)
	return header
}

func (w *archiveWriter) add(header *zip.FileHeader, open func() (io.ReadCloser, error)) error {
	to, err := w.CreateHeader(header)
	if err != nil || open == nil {
		return err
	}
	from, err := open()
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
	return err
}

func inMemory(data []byte) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
}

func (w *archiveWriter) addPart(part *Part) (err error) {
	m := manifest{Version: Version, Envs: part.Envs}
	if m.Roots, err = w.addLayers(part.Layers); err != nil {
		return err
	}
	if m.Folders, err = w.addLayers(part.Folders); err != nil {
		return err
	}
	for _, entry := range part.Git {
		mounts := map[string][]mount{}
		for _, current := range slices.Sorted(maps.Keys(entry)) {
			if mounts[current], err = w.addLayers(entry[current]); err != nil {
				return err
			}
		}
		m.Git = append(m.Git, mounts)
	}
	described, _ := json.MarshalIndent(m, "", " ") // It holds only text, numbers and lists.
	options, err := yaml.Dump(part.Options.Clone(), yaml.DumpOptions{KeepOrder: true, Flow: yaml.FlowNever})
	if err != nil {
		return err
	}
	return errors.Join(
		w.add(newHeader(manifestName, 0o644, zip.Deflate), inMemory(described)),
		w.add(newHeader(optionsName, 0o644, zip.Deflate), inMemory([]byte(options))))
}

func (w *archiveWriter) addLayers(layers []Layer) (mounts []mount, err error) {
	for _, layer := range layers {
		folder, written := w.folders[layer.Root.Name]
		if !written {
			folder = "roots/" + strconv.Itoa(len(w.folders))
			w.folders[layer.Root.Name] = folder
			for _, entry := range layer.Entries {
				if err := w.addEntry(folder+"/"+entry.Path, entry); err != nil {
					return nil, fmt.Errorf("cannot pack %s: %w", entry.Name(), err)
				}
			}
		}
		mounts = append(mounts, mount{layer.Env, folder, layer.Mounted, layer.Root.Revision})
	}
	return mounts, nil
}

// addEntry stores a symlink as what it leads to, with its target as the comment.
func (w *archiveWriter) addEntry(name string, entry *fileserver.Entry) error {
	header, open := newHeader(name, fs.ModeSymlink|0o777, zip.Store), inMemory([]byte(entry.Target))
	switch {
	case entry.IsFile():
		header, open = newHeader(name, entry.Info.Mode(), zip.Deflate), entry.Open
	case entry.IsDir():
		header, open = newHeader(name+"/", fs.ModeDir|0o755, zip.Store), nil
	case entry.Target == "":
		return nil // No fileserver serves a socket or a device.
	}
	header.Comment = entry.Target
	return w.add(header, open)
}
