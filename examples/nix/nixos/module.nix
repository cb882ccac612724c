# A NixOS module that applies the host's states on a timer.
#
#   imports = [ ./module.nix ];
#   services.pinch.enable = true;
#   services.pinch.package = pkgs.callPackage ./package.nix { program = ./pinch; };
{ config, lib, ... }:
let
  cfg = config.services.pinch;
in
{
  options.services.pinch = {
    enable = lib.mkEnableOption "pinch, which applies Salt states with no master";
    package = lib.mkOption {
      type = lib.types.package;
      description = "The package of pinch.";
    };
    settings = lib.mkOption {
      type = lib.types.attrsOf lib.types.anything;
      default = { };
      description = "The content of /etc/salt/minion.";
    };
    interval = lib.mkOption {
      type = lib.types.str;
      default = "30min";
      description = "The time from the end of one run to the start of the next.";
    };
  };

  config = lib.mkIf cfg.enable {
    environment.systemPackages = [ cfg.package ];
    environment.etc."salt/minion".text = builtins.toJSON cfg.settings;

    systemd.services.pinch = {
      description = "Apply this host's Salt states";
      wants = [ "network-online.target" ];
      after = [ "network-online.target" ];
      path = [ "/run/wrappers" "/run/current-system/sw" ];
      # havsorm.system switches from inside this unit. A switch that stopped it would lose the rest of the run.
      restartIfChanged = false;
      unitConfig.X-StopOnRemoval = false;
      serviceConfig = {
        Type = "oneshot";
        ExecStart = "${cfg.package}/bin/pinch --state-output=changes --state-verbose=False state.apply queue=True";
        KillMode = "process";
      };
    };

    systemd.timers.pinch = {
      wantedBy = [ "timers.target" ];
      timerConfig = { OnBootSec = "2min"; OnUnitInactiveSec = cfg.interval; };
    };
  };
}
