package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2/hcldec"
	"github.com/hashicorp/packer-plugin-sdk/packer"
)

type provisioner struct {
	config
	binaries fs.FS
}

func (p *provisioner) ConfigSpec() hcldec.ObjectSpec { return spec() }

func (p *provisioner) Prepare(raws ...any) error { return p.decode(raws...) }

func (p *provisioner) Provision(ctx context.Context, ui packer.Ui, communicator packer.Communicator, _ map[string]any) error {
	scratch, err := os.MkdirTemp("", "packer-pinch")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	tree := filepath.Join(scratch, "tree.tar")
	if err := p.packTree(ctx, tree); err != nil {
		return err
	}
	g := &guest{ctx: ctx, communicator: communicator, ui: ui}
	if err := g.prepare(p.TempConfigDir, !p.DisableSudo); err != nil {
		return err
	}
	if err := p.upload(g, tree); err != nil {
		g.abandon()
		return err
	}
	ui.Say("Running pinch")
	status, err := g.stream(g.sudo + "sh " + quote(g.memory+"/run.sh"))
	switch {
	case err != nil:
		return err
	case status == scriptFailure:
		return errors.New("could not put the files in place on the guest, or take them away; the cause is above")
	case status != 0 && p.NoExitOnFailure:
		ui.Error(fmt.Sprintf("pinch exited with status %d, and no_exit_on_failure lets the build go on", status))
	case status != 0:
		return fmt.Errorf("pinch exited with status %d; the cause is above", status)
	}
	return nil
}

func (p *provisioner) upload(g *guest, treePath string) error {
	binary, err := fs.ReadFile(p.binaries, "binaries/pinch-linux-"+g.arch)
	if err != nil {
		return fmt.Errorf("this build of the plugin holds no pinch for %s; scripts/release makes a whole one", g.arch)
	}
	tree, err := os.Open(treePath)
	if err != nil {
		return err
	}
	defer tree.Close()
	info, err := tree.Stat()
	if err != nil {
		return err
	}
	private, err := p.packPrivate(g)
	if err != nil {
		return err
	}
	// Each archive lies beside what it unpacks to for a moment.
	if err := g.needsRoom(int64(len(binary))+2*info.Size(), 2*int64(len(private))); err != nil {
		return err
	}
	g.ui.Say("Uploading pinch for " + g.arch + ", and the states")
	if err := g.upload("pinch", bytes.NewReader(binary)); err != nil {
		return err
	}
	if err := g.upload("tree.tar", tree); err != nil {
		return err
	}
	return g.unpack(private)
}
