package source

import (
	"pinch/internal/call"
)

// Args are the arguments with which a state checks and keeps its source. Embed them.
type Args struct {
	SourceHash     call.Optional `arg:"source_hash=None" doc:"The source's hash: a sum, 'type=sum', or the path or URL of a file of hashes."`
	SourceHashName string        `arg:"source_hash_name=None" doc:"The name to look for in a file of hashes."`
	SkipVerify     bool          `arg:"skip_verify=False" doc:"Accept a download that has no hash."`
	UseEtag        bool          `arg:"use_etag=False" doc:"Download again only if the server's ETag changed."`
	VerifySSL      bool          `arg:"verify_ssl=True" doc:"Check the server's certificate."`
	Signing
}

// Spec returns the checks that the arguments ask for, with no URL yet.
func (a *Args) Spec(target string) Spec {
	return Spec{
		Hash: string(a.SourceHash), HashName: a.SourceHashName, Target: target,
		NeedHash: true, SkipVerify: a.SkipVerify, UseEtag: a.UseEtag, Insecure: !a.VerifySSL, Signing: &a.Signing,
	}
}
