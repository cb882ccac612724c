package git

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"pinch/internal/version"
)

// transport talks to git-upload-pack. It lets greeted read the list of refs,
// or with a request returns the answer. Each call has a connection of its own.
type transport interface {
	greet(read func(io.Reader) error) error
	ask(request []byte) (io.ReadCloser, error)
}

// serverOrigin is a repository behind Git's smart protocol.
type serverOrigin struct {
	transport
	offer *packp.AdvRefs
}

// recording notes that the input ended too soon, which go-git reports as malformed input.
type recording struct {
	from io.Reader
	seen bytes.Buffer
	cut  bool
}

func (r *recording) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.seen.Write(p[:n])
	r.cut = n < len(p) && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF))
	return n, err
}

func readOffer(r io.Reader) (*packp.AdvRefs, error) {
	offer := packp.NewAdvRefs()
	start := &recording{from: r}
	err := offer.Decode(start)
	switch {
	case errors.Is(err, packp.ErrEmptyAdvRefs):
		return offer, nil
	case err != nil && bytes.Contains(start.seen.Bytes(), []byte("object-format=sha256")):
		return nil, errSHA256
	case err != nil && start.cut && start.seen.Len() >= len(pktline.FlushPkt):
		return nil, unreachableError{errors.New("the server hung up in its list of refs")}
	}
	return offer, err
}

func (s *serverOrigin) list() (refs, error) {
	err := s.greet(func(r io.Reader) (err error) {
		s.offer, err = readOffer(r)
		return err
	})
	if err != nil {
		return nil, err
	}
	listed := refs{}
	for name, id := range s.offer.References {
		listed.add(name, id)
	}
	return listed, nil
}

// fetch asks for the wanted commits alone, without their history. If the server
// does not give out a commit that no ref names, the history is where to find it.
func (s *serverOrigin) fetch(wants []objectID, spool string) (*fetched, error) {
	tips := slices.Collect(maps.Values(s.offer.References))
	areTips := !slices.ContainsFunc(wants, func(id objectID) bool { return !slices.Contains(tips, id) })
	if len(wants) > 0 && (areTips || s.offer.Capabilities.Supports(capability.AllowReachableSHA1InWant)) {
		if pack, err := s.request(wants, s.offer.Capabilities.Supports(capability.Shallow), spool); err == nil || areTips {
			return pack, err
		}
	}
	listed := refs{}
	for name, id := range s.offer.References {
		listed.add(name, id)
	}
	if len(listed) == 0 {
		return nil, errNoSuchRef
	}
	return s.request(slices.Collect(maps.Values(listed)), false, spool)
}

func (s *serverOrigin) request(wants []objectID, shallow bool, spool string) (*fetched, error) {
	request := packp.NewUploadPackRequest()
	request.Wants = wants
	// Azure DevOps serves no client without multi_ack. With nothing to negotiate, it changes no answer.
	asked := []capability.Capability{capability.MultiACKDetailed, capability.OFSDelta, capability.Sideband64k, capability.NoProgress}
	if shallow {
		request.Depth, asked = packp.DepthCommits(1), append(asked, capability.Shallow)
	}
	for _, wish := range asked {
		if s.offer.Capabilities.Supports(wish) {
			_ = request.Capabilities.Set(wish) // None of them takes a value.
		}
	}
	if s.offer.Capabilities.Supports(capability.Agent) {
		_ = request.Capabilities.Set(capability.Agent, "git/pinch-"+version.Pinch)
	}
	var message bytes.Buffer
	if err := errors.Join(request.UploadRequest.Encode(&message), pktline.NewEncoder(&message).EncodeString("done\n")); err != nil {
		return nil, err
	}
	answer, err := s.ask(message.Bytes())
	if err != nil {
		return nil, err
	}
	defer answer.Close()
	response := packp.NewUploadPackResponse(request)
	if err := response.Decode(answer); err != nil {
		return nil, fmt.Errorf("the server sent no pack: %w", err)
	}
	if request.Capabilities.Supports(capability.Sideband64k) {
		return readPack(sideband.NewDemuxer(sideband.Sideband64k, response), spool)
	}
	return readPack(response, spool)
}
