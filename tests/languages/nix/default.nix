{ pkgs, lib ? null, ... }:
let
  version = "decoy ${toString 1}";
  # Builds a decoy tool.
  mkTool = name: pkgs.stdenv.mkDerivation {
    pname = name;
    script = ''decoy ${lib.getExe name}'';
  };
  helpers = import ./helpers.nix;
in {
  inherit version;
  packages.default = mkTool (builtins.getEnv "TOOL_NAME");
  services.web = {
    enable = true;
    render = { port }: port;
  };
}
