#!nix
# Installs Nix, sets a profile and collects garbage, from the pillar "nix_host".
{ pillar, ... }:
let
  # A form leaves an empty field as "" or null.
  given = set: name: fallback: if (set.${name} or null) == null || set.${name} == "" then fallback else set.${name};
  host = given pillar "nix_host" { };
  profile = given host "profile" { };
  features = given host "features" [ ];
  builders = builtins.genList (i: "nixbld${toString (i + 1)}") (given host "build_users" 8);
  when = condition: states: if condition then states else [ ];
in
[ { nixbld."group.present" = [ { system = true; } ]; } ]
++ map (name: {
  # Nix finds its build users in the group's list of members.
  ${name}."user.present" = [
    { system = true; gid = "nixbld"; groups = [ "nixbld" ]; }
    { home = "/var/empty"; createhome = false; shell = "/usr/sbin/nologin"; require = [ { group = "nixbld"; } ]; }
  ];
}) builders
++ [
  {
    nix."havsorm.store_present" = [
      { version = given host "version" null; }
      { settings = { build-users-group = "nixbld"; experimental-features = features; } // given host "settings" { }; }
      { require = [ { group = "nixbld"; } ]; }
    ];
  }
]
++ when (given profile "path" null != null) [
  {
    nix-profile."havsorm.profile" = [
      { name = given profile "name" "/nix/var/nix/profiles/salt"; inherit (profile) path; }
      { require = [ { havsorm = "nix"; } ]; }
    ];
  }
]
++ when (given host "keep_free" null != null) [
  { nix-garbage."havsorm.garbage_collected" = [ { inherit (host) keep_free; } { require = [ { havsorm = "nix"; } ]; } ]; }
]
