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

func readOffer(r io.Reader) (*packp.AdvRefs, error) {
	offer := packp.NewAdvRefs()
	var start bytes.Buffer
	err := offer.Decode(io.TeeReader(r, &start))
	switch {
	case errors.Is(err, packp.ErrEmptyAdvRefs):
		return offer, nil
	case err != nil && bytes.Contains(start.Bytes(), []byte("object-format=sha256")):
		return nil, errSHA256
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
	asked := []capability.Capability{capability.OFSDelta, capability.Sideband64k, capability.NoProgress}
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
