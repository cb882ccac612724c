#!nix
# Switches NixOS hosts one at a time. A failure spares the later ones, and takes every host back to its system in "good".
#
#   salt-run state.orchestrate orch.deploy pillar='{systems: {web1: /nix/store/...}, good: {web1: /nix/store/...}}'
{ pillar, ... }:
let
  ids = builtins.attrNames pillar.systems;
  deployed = id: { salt = "deploy-${id}"; };
  switch = id: system: [ { tgt = [ id ]; tgt_type = "list"; sls = "nixos"; pillar = { inherit system; }; } ];

  deploy = i: let id = builtins.elemAt ids i; in {
    "deploy-${id}"."salt.state" = switch id pillar.systems.${id}
      ++ (if i == 0 then [ ] else [ { require = [ (deployed (builtins.elemAt ids (i - 1))) ]; } ]);
  };
  restore = id: {
    "restore-${id}"."salt.state" = switch id pillar.good.${id} ++ [ { onfail = map deployed ids; } ];
  };
in
builtins.genList deploy (builtins.length ids) ++ map restore ids
