#!/usr/bin/env bash
# Tests and times Tenure's CUDA back end on cuda:0. The programs follow this script, as an archive.
set -euo pipefail

usage() {
  echo "Usage: gpu-check [speed [SIDE] | test [FILTER...] | huge]" >&2
  exit 2
}

here=$(mktemp -d)
trap 'rm -rf "$here"' EXIT
tail -n "+$(($(grep -anxm1 '# The archive begins.' "$0" | cut -d: -f1) + 1))" "$0" | tar -xzC "$here"
export CARGO_MANIFEST_DIR=$here/rust/conformance
# shellcheck source=tests/cuda/conformance.sh
source "$here/tests/cuda/conformance.sh"

speed() {
  local side=${1:-8192}
  "$here/speed" "$side" >"$here/seconds"
  if command -v python3 >/dev/null; then
    python3 "$here/tests/cuda/gpu-check/beside_torch.py" "$side" <"$here/seconds"
  else
    cat "$here/seconds"
  fi
}

case ${1:-all} in
  speed) speed "${@:2}" ;;
  test) conformance "$here/conformance" "${@:2}" ;;
  huge) TENURE_TEST_CUDA=0 "$here/conformance" --ignored huge:: ;;
  all) speed && conformance "$here/conformance" ;;
  *) usage ;;
esac
exit
# The archive begins.
