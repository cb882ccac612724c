#!nix
# States built by the module system of nixpkgs, which NIX_PATH must lead to.
{ opts, ... }:
let
  lib = import <nixpkgs/lib>;
  site = lib.evalModules {
    specialArgs.folder = opts.root_dir;
    modules = [
      ./listeners.nix
      { listeners.www = { }; }
      { listeners.admin = { tls = true; port = 8443; }; }
    ];
  };
in
site.config.states
