#!nix
{ pillar, ... }:
{
  system."havsorm.system" = [ { name = pillar.system; } ];
}
