// Package hosts edits /etc/hosts.
package hosts

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

// File is a hosts file being edited.
type File struct{ *files.Draft }

// Open reads the file that the option "hosts.file" names.
func Open(h *system.Host, option func(name, fallback string) (string, error)) (File, error) {
	path, err := option("hosts.file", "/etc/hosts")
	if err != nil {
		return File{}, err
	}
	draft, err := files.NewDraft(h, path)
	return File{draft}, err
}

// Entry is an address with its names.
type Entry struct {
	Address, Comment string
	Names            []string
}

// Parse reads a line. One with no entry has no Address.
func Parse(line string) Entry {
	data, comment, _ := strings.Cut(line, "#")
	if fields := strings.Fields(data); len(fields) > 0 {
		return Entry{fields[0], strings.TrimSpace(comment), fields[1:]}
	}
	return Entry{}
}

func (e Entry) String() string {
	line := e.Address + "\t\t" + strings.Join(e.Names, " ")
	if e.Comment != "" {
		line += "\t\t# " + e.Comment
	}
	return line
}

// Check refuses an entry that would not read back as it is.
func (e Entry) Check() error {
	if _, err := netip.ParseAddr(e.Address); err != nil {
		return fmt.Errorf("%q is not an IP address", e.Address)
	}
	if strings.ContainsAny(e.String(), "\r\n") || !slices.Equal(Parse(e.String()).Names, e.Names) {
		return fmt.Errorf("the names of %s must be single words, and its comment one line", e.Address)
	}
	return nil
}

// Get returns what all lines of an address say.
func (f File) Get(address string) Entry {
	all := Entry{Address: address}
	for _, line := range f.Lines() {
		if e := Parse(line); e.Address == address {
			if all.Names = append(all.Names, e.Names...); e.Comment != "" {
				all.Comment = e.Comment
			}
		}
	}
	return all
}

// Has reports whether an address has a name.
func (f File) Has(address, name string) bool { return slices.Contains(f.Get(address).Names, name) }

// Addresses returns those that have a name.
func (f File) Addresses(name string) (addresses []string) {
	for _, line := range f.Lines() {
		if e := Parse(line); slices.Contains(e.Names, name) && !slices.Contains(addresses, e.Address) {
			addresses = append(addresses, e.Address)
		}
	}
	return addresses
}

// Set gives an address exactly these names and this comment, on its first line. With no names it removes the address.
func (f File) Set(e Entry) error {
	if err := e.Check(); err != nil {
		return err
	}
	mine := func(line string) bool { return Parse(line).Address == e.Address }
	at := slices.IndexFunc(f.Lines(), mine)
	if !f.DeleteFunc(mine) {
		at = f.Len()
	}
	if len(e.Names) > 0 {
		f.Replace(at, at, e.String())
	}
	return nil
}

// Add gives an address one more name, or several with spaces between them.
func (f File) Add(address, name string) error {
	e := f.Get(address)
	before := len(e.Names)
	for _, word := range strings.Fields(name) {
		if !slices.Contains(e.Names, word) {
			e.Names = append(e.Names, word)
		}
	}
	if len(e.Names) == before {
		return nil
	}
	return f.Set(e)
}

// Remove takes a name from an address, and drops a line that is left with none.
func (f File) Remove(address, name string) {
	for i, line := range slices.Backward(f.Lines()) {
		e := Parse(line)
		if e.Address != address || !slices.Contains(e.Names, name) {
			continue
		}
		if e.Names = slices.DeleteFunc(e.Names, func(other string) bool { return other == name }); len(e.Names) == 0 {
			f.Delete(i)
		} else {
			f.Draft.Set(i, e.String())
		}
	}
}
