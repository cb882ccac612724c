# shellcheck shell=bash
# Builds pinch's evaluator under the name nix-instantiate, as $stand_in, in a
# folder $scratch that goes away on exit.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
stand_in=$scratch/bin/nix-instantiate
CGO_ENABLED=0 go build -C "$(dirname "${BASH_SOURCE[0]}")/../.." -o "$stand_in" ./nix/cmd/nixeval
