// Package pki makes and reads private keys, certificates, requests for them and lists that revoke them.
package pki

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

// PrivateKey ends the type of every PEM block that holds one.
const PrivateKey = "PRIVATE KEY"

// Text gives as PEM what an argument holds, or names by its path.
func Text(h *system.Host, source string) (string, error) {
	text, _, err := Read(h, source)
	return text, err
}

// Read is Text, and also tells the encoding that it found.
func Read(h *system.Host, source string) (string, Encoding, error) {
	data, err := base64.StdEncoding.DecodeString(source)
	switch {
	case strings.Contains(source, "-----BEGIN"):
		data, err = []byte(source), nil
	case strings.HasPrefix(source, "/"):
		if data, err = files.ReadFile(h, source); files.IsAbsent(err) {
			err = system.Missing("%s does not exist", source)
		}
	case err != nil || !strings.HasPrefix(source, "M"): // DER starts with a sequence.
		err = errors.New("a key or certificate must be an absolute path, PEM text, or DER in base64")
	}
	text, encoding := recognize(string(data))
	return text, encoding, err
}

// Tidy is Text in the usual layout. What came through a template has often lost its line breaks.
func Tidy(h *system.Host, source string) (string, error) {
	text, err := Text(h, source)
	pieces, tidy := strings.Split(strings.ReplaceAll(text, `\n`, "\n"), "-----"), ""
	for i := 1; i+2 < len(pieces); i += 4 {
		block, _ := pem.Decode([]byte("-----" + pieces[i] + "-----\n" + strings.TrimSpace(pieces[i+1]) + "\n-----" + pieces[i+2] + "-----\n"))
		if block == nil {
			tidy = ""
			break
		}
		tidy += string(pem.EncodeToMemory(block))
	}
	if tidy == "" && err == nil {
		err = errors.New("the text is not valid PEM")
	}
	return tidy, err
}

// Blocks gives the PEM blocks whose type ends in kind.
func Blocks(text, kind string) (blocks []*pem.Block) {
	for block, rest := pem.Decode([]byte(strings.TrimPrefix(text, "\ufeff"))); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasSuffix(block.Type, kind) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// HoldsKey reports whether a file has a private key, which nothing else may replace.
func HoldsKey(h *system.Host, path string) bool {
	text, _ := Text(h, path)
	return Blocks(text, PrivateKey) != nil
}

// load reads the first PEM block of a kind from a path or a text.
func load[T any](h *system.Host, source, kind string, parse func(*pem.Block) (T, error)) (parsed T, _ error) {
	text, err := Text(h, source)
	if err != nil {
		return parsed, err
	}
	if !strings.HasPrefix(source, "/") {
		source = "the text"
	}
	blocks := Blocks(text, kind)
	if blocks == nil {
		return parsed, fmt.Errorf("%s holds no %s in PEM", source, strings.ToLower(kind))
	}
	if parsed, err = parse(blocks[0]); err != nil {
		err = fmt.Errorf("cannot read the %s in %s: %w", strings.ToLower(kind), source, err)
	}
	return parsed, err
}

// LoadCertificate reads a certificate from a path or a text.
func LoadCertificate(h *system.Host, source string) (*x509.Certificate, error) {
	return load(h, source, "CERTIFICATE", func(b *pem.Block) (*x509.Certificate, error) { return x509.ParseCertificate(b.Bytes) })
}

// LoadRequest reads a certificate signing request.
func LoadRequest(h *system.Host, source string) (*x509.CertificateRequest, error) {
	return load(h, source, "CERTIFICATE REQUEST", func(b *pem.Block) (*x509.CertificateRequest, error) { return x509.ParseCertificateRequest(b.Bytes) })
}

func encode(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}
