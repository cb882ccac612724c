package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"

	"pinch/nix/store"
)

// restorer has real Nix unpack each object at its path, for the tests that look
// at what was copied. It registers nothing, so it is for a throwaway host only.
type restorer struct{ store.Discard }

func (restorer) Add(object *store.Object) error {
	if _, err := os.Lstat(object.Path); err == nil {
		return nil
	}
	var archive bytes.Buffer
	if err := object.WriteArchive(&archive); err != nil {
		return err
	}
	restore := exec.Command("nix-store", "--restore", object.Path)
	restore.Stdin = &archive
	if said, err := restore.CombinedOutput(); err != nil {
		return fmt.Errorf("nix-store --restore: %w: %s", err, said)
	}
	return nil
}
