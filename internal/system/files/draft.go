package files

import (
	"pinch/internal/system"
	"pinch/internal/textedit"
)

// Draft is a text file being edited in memory. It is a system.Plan.
type Draft struct {
	*textedit.Document
	Path string
	// Info is nil if the file does not exist yet.
	Info *Info
	// Attrs apply when it is written.
	Attrs Attrs

	before, encoding string
}

// NewDraft reads a file. A missing one is empty.
func NewDraft(h *system.Host, path string) (*Draft, error) { return NewDraftIn(h, path, "") }

// NewDraftIn is NewDraft for a file in an encoding. With none, bytes stay as they are.
func NewDraftIn(h *system.Host, path, encoding string) (*Draft, error) {
	text, info, err := ReadForEdit(h, path)
	if err == nil {
		text, encoding, err = textedit.DecodeFile(path, text, encoding)
	}
	return &Draft{Document: textedit.NewDocument(text), Path: path, Info: info, before: text, encoding: encoding}, err
}

// Changed reports whether the text differs from the file's.
func (d *Draft) Changed() bool { return d.String() != d.before }

// Expect is the dry run's twin of Apply.
func (d *Draft) Expect(f *system.Forecast) {
	if data, err := d.encoded(); err == nil {
		ExpectFile(f, d.Path, Text(data), d.Attrs)
	}
}

// Apply writes the file, if its text changed.
func (d *Draft) Apply(w system.Writer) error {
	if !d.Changed() {
		return nil
	}
	data, err := d.encoded()
	if err != nil {
		return err
	}
	return Write(w, d.Path, Text(data), d.Attrs)
}

func (d *Draft) encoded() (string, error) {
	if d.encoding == "" {
		return d.String(), nil
	}
	return textedit.Encode(d.String(), d.encoding, "strict")
}
