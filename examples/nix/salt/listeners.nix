# A module that turns each listener into a state.
{ config, lib, folder, ... }:
let
  inherit (lib) mkOption types;
  listener = { config, ... }: {
    options.tls = lib.mkEnableOption "TLS";
    options.port = mkOption {
      type = types.port;
      default = if config.tls then 443 else 80;
    };
  };
in
{
  options.listeners = mkOption { type = types.attrsOf (types.submodule listener); };
  options.states = mkOption { type = types.attrsOf types.anything; };

  config.states = lib.mapAttrs (name: settings: {
    "file.managed" = [{
      name = "${folder}/${name}.conf";
      contents = lib.generators.toKeyValue { mkKeyValue = lib.generators.mkKeyValueDefault { } " = "; } settings;
      makedirs = true;
    }];
  }) config.listeners;
}
