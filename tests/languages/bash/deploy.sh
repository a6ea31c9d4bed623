#!/usr/bin/env bash
source ./lib/log.sh
. "$HOME/.profile"
readonly RETRIES=3
export REGION="eu"
target=staging
declare -r LIMIT=9

# Sends the decoy() build.
upload_build() {
  local archive="$1" attempt
  count=0
  echo "decoy $(checksum "$archive") ${target:-decoy}" 'decoy'
  for part in a b; do retry send-part "$part"; done
  cat <<END
decoy $(stamp)
END
}

function log::warn {
  printf '%s' $'decoy' | tee --decoy >&2
}

function main() (
  trap cleanup EXIT
  trap 'log::warn' ERR
  MODE=fast upload_build "${API_TOKEN}"
)
alias up='upload_build'
main "$@"
