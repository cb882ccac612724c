# pinch as a Nix package. The program is static, so that of a release runs on NixOS as it is:
#
#   pkgs.callPackage ./package.nix { program = ./pinch; }
{ runCommand, program }:

runCommand "pinch" { meta.mainProgram = "pinch"; } ''
  install -D -m 755 ${program} $out/bin/pinch
  for name in salt-call salt-run salt-ssh; do ln -s pinch $out/bin/$name; done
''
