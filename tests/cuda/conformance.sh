# shellcheck shell=bash
# The conformance tests on cuda:0, for an emulated device and for a real one.

# Usage: conformance PROGRAM [FILTER...]. It leaves out what concerns the CPU alone, and 4 GB arrays.
conformance() {
  TENURE_TEST_CUDA=0 "$1" --include-ignored --skip huge:: --skip instruction_sets:: --skip thread_counts:: \
    --skip properties::factorization:: "${@:2}"
}
