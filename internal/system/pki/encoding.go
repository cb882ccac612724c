package pki

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"slices"

	"pinch/internal/value"
)

// Encoding is the form of a file. Inside this package all is PEM.
type Encoding string

// The encodings.
const (
	PEM      Encoding = "pem"
	plainDER Encoding = "der"
	pkcs7PEM Encoding = "pkcs7_pem"
	pkcs7DER Encoding = "pkcs7_der"
	// PKCS12 also holds a key, and so is made by a Bundle.
	PKCS12 Encoding = "pkcs12"
)

// Unpack reads the argument.
func (e *Encoding) Unpack(v value.Value) error {
	if *e = Encoding(value.Str(v)); !slices.Contains([]Encoding{PEM, plainDER, pkcs7PEM, pkcs7DER, PKCS12}, *e) {
		return errors.New("expected pem, der, pkcs7_pem, pkcs7_der or pkcs12")
	}
	return nil
}

// IsText reports whether a person can read it.
func (e Encoding) IsText() bool { return e == PEM || e == pkcs7PEM }

// bag is the signed data of PKCS #7, with certificates and nothing else.
type bag struct {
	Type   asn1.ObjectIdentifier
	Signed struct {
		Version      int
		Digests      []asn1.RawValue `asn1:"set"`
		Content      struct{ Type asn1.ObjectIdentifier }
		Certificates []asn1.RawValue `asn1:"optional,tag:0"`
		Lists        []asn1.RawValue `asn1:"optional,tag:1"`
		Signers      []asn1.RawValue `asn1:"set"`
	} `asn1:"explicit,tag:0"`
}

// Convert gives PEM text in this encoding. What a Bundle has sealed stays as it is.
func (e Encoding) Convert(text string) (string, error) {
	blocks := Blocks(text, "")
	switch {
	case e == PEM, e == PKCS12 && blocks == nil:
		return text, nil
	case e == PKCS12:
		return "", errors.New("pinch writes PKCS #12 only for a new certificate, with its key")
	case e == plainDER && len(blocks) == 1:
		return string(blocks[0].Bytes), nil
	case e == plainDER:
		return "", errors.New("DER cannot hold a chain")
	case len(Blocks(text, "CERTIFICATE")) < len(blocks):
		return "", errors.New("PKCS #7 holds only certificates")
	}
	b := bag{Type: []int{1, 2, 840, 113549, 1, 7, 2}}
	b.Signed.Version, b.Signed.Content.Type = 1, []int{1, 2, 840, 113549, 1, 7, 1}
	for _, block := range blocks {
		b.Signed.Certificates = append(b.Signed.Certificates, asn1.RawValue{FullBytes: block.Bytes})
	}
	data, err := asn1.Marshal(b)
	if e == pkcs7PEM {
		return encode("PKCS7", data), err
	}
	return string(data), err
}

// recognize is the reverse of Convert. What is in no encoding counts as PEM.
func recognize(content string) (text string, _ Encoding) {
	data, packed := []byte(content), pkcs7DER
	if blocks := Blocks(content, ""); len(blocks) == 1 && blocks[0].Type == "PKCS7" {
		data, packed = blocks[0].Bytes, pkcs7PEM
	}
	for _, certificate := range decode[bag](data).Signed.Certificates {
		text += encode("CERTIFICATE", certificate.FullBytes)
	}
	if text != "" {
		return text, packed
	}
	if kind := kindOfDER(data); kind != "" {
		return encode(kind, data), plainDER
	}
	return content, PEM
}

// kindOfDER gives the type of the PEM block that would hold the data, or "".
func kindOfDER(data []byte) string {
	type encrypted struct {
		Algorithm pkix.AlgorithmIdentifier
		Key       []byte
	}
	if _, err := x509.ParseCertificate(data); err == nil {
		return "CERTIFICATE"
	}
	if _, err := x509.ParseCertificateRequest(data); err == nil {
		return "CERTIFICATE REQUEST"
	}
	if _, err := x509.ParseRevocationList(data); err == nil {
		return "X509 CRL"
	}
	if _, _, err := parseKey(&pem.Block{Bytes: data}, nil); err == nil {
		return PrivateKey
	}
	if decode[encrypted](data).Key != nil {
		return "ENCRYPTED " + PrivateKey
	}
	return ""
}
