// Package secret decrypts the armored messages in a text, with no agent and no
// prompt. A message that cannot be decrypted is always an error.
package secret

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Keys decrypts the messages of one scheme.
type Keys struct {
	begin, end string
	decrypt    func(message string) (io.Reader, error)
}

// Error is a failure to decrypt the message at a byte offset.
type Error struct {
	Offset int
	Err    error
}

func (e *Error) Error() string { return "cannot decrypt this secret: " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Decrypt replaces each message in text with its content. As in Salt, a text
// that held one loses its last newlines. Each content is passed to reveal.
func (k *Keys) Decrypt(text string, reveal func(secret string)) (string, error) {
	if !strings.Contains(text, k.begin) {
		return text, nil
	}
	var b strings.Builder
	for rest := text; ; {
		before, after, found := strings.Cut(rest, k.begin)
		if b.WriteString(before); !found {
			return strings.TrimRight(b.String(), "\n"), nil
		}
		offset := len(text) - len(after) - len(k.begin)
		body, after, closed := strings.Cut(after, k.end)
		if !closed {
			return "", &Error{offset, errors.New("it has no line " + k.end)}
		}
		content, err := k.read(body)
		if err != nil {
			return "", &Error{offset, err}
		}
		reveal(strings.TrimRight(content, "\n"))
		b.WriteString(content)
		rest = after
	}
}

// read also takes a message that is indented, or is on one line with \n for its newlines.
func (k *Keys) read(body string) (string, error) {
	const largest = 64 << 20
	lines := strings.Split(strings.ReplaceAll(body, `\n`, "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	if len(lines) < 3 || lines[0] != "" {
		return "", errors.New("its lines are joined; in YAML, write | before it")
	}
	reader, err := k.decrypt(k.begin + strings.Join(lines, "\n") + k.end + "\n")
	if err != nil {
		return "", err
	}
	content, err := io.ReadAll(io.LimitReader(reader, largest+1))
	if len(content) > largest {
		return "", errors.New("it is larger than 64 MiB")
	}
	return string(content), err
}

// keyFiles returns the content of a file, or of each file directly in a folder.
func keyFiles(place string) (contents []string, err error) {
	info, err := os.Stat(place)
	if err != nil {
		return nil, fmt.Errorf("there are no keys: %w", err)
	}
	if !info.IsDir() {
		data, err := os.ReadFile(place)
		return []string{string(data)}, err
	}
	entries, err := os.ReadDir(place)
	for _, entry := range entries {
		path := filepath.Join(place, entry.Name())
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		contents = append(contents, string(data))
	}
	return contents, err
}
