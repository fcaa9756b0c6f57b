# shellcheck shell=bash
# shellcheck disable=SC2154 # root and tools come from .ci/tools.sh, which is sourced first.
# Installs NVRTC, builds the driver emulator if it is stale, and defines `emulated COMMAND...`.

cuda_build=$root/build/cuda
cuda_sources=$cuda_build/sources
# The directories that TENURE_CUDA_PATH may name.
emulated_nvrtc13=$cuda_build/lib/nvrtc13
emulated_nvrtc12=$cuda_build/lib/nvrtc12
emulated_cublas=$cuda_build/lib/cublas
emulated_driver=$cuda_build/lib/driver

provide g++ gxx
install_python cuda-venv tests/cuda/requirements.txt
nvidia_wheels=$("$tools/cuda-venv/bin/python" -c 'import site; print(site.getsitepackages()[0])')/nvidia

# Usage: emulator_library DIRECTORY SONAME ARGUMENT...
emulator_library() {
  mkdir -p "$1"
  g++ -std=c++17 -O2 -Wall -Wextra -Werror -ffp-contract=off -shared -fPIC -fno-semantic-interposition \
    -isystem "$nvidia_wheels/cu13/include" -Wl,-Bsymbolic,-z,nodelete,-z,defs,-soname,"$2" \
    -o "$1/$2" "${@:3}" -ldl -pthread
}

build_emulator() (
  cd "$root/tests/cuda/emulator" || exit
  stamp=$({ pwd && g++ --version && cat ./* ../environment.sh ../requirements.txt; } | cksum)
  [[ $(cat "$cuda_build/lib/stamp" 2>/dev/null) != "$stamp" ]] || exit 0
  echo "Building the CUDA emulator" >&2
  rm -rf "${cuda_build:?}/lib"
  emulator_library "$emulated_driver" libcuda.so.1 \
    -DDEVICE_HEADER="\"$PWD/device.h\"" -DDRIVER_LIBRARY="\"$emulated_driver/libcuda.so.1\"" \
    context.cpp driver.cpp grid.cpp hooks.cpp maths.cpp memory.cpp module.cpp transfers.cpp &
  driver=$!
  emulator_library "$emulated_nvrtc13" libnvrtc.so.13 nvrtc.cpp \
    -DREAL_DIRECTORY="\"$nvidia_wheels/cu13/lib\"" -DREAL_MAJOR=13
  emulator_library "$emulated_nvrtc12" libnvrtc.so.12 nvrtc.cpp \
    -DREAL_DIRECTORY="\"$nvidia_wheels/cuda_nvrtc/lib\"" -DREAL_MAJOR=12
  wait "$driver"
  # A toolkit has a stub of this name, which must not be taken for the driver.
  emulator_library "$emulated_driver" libcuda.so -x c++ /dev/null
  for major in 12 13; do
    emulator_library "$emulated_cublas" libcublas.so.$major cublas.cpp \
      "$emulated_driver/libcuda.so.1" -Wl,-rpath,"$emulated_driver"
  done
  echo "$stamp" >"$cuda_build/lib/stamp"
)

# Runs a command against the emulator. A variable that the caller has set, even to nothing, wins.
emulated() {
  LD_LIBRARY_PATH=$emulated_driver${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
    TENURE_CUDA_PATH=${TENURE_CUDA_PATH-$emulated_nvrtc13:$emulated_cublas} \
    TENURE_KERNEL_CACHE=${TENURE_KERNEL_CACHE-$cuda_build/kernel-cache} \
    TENURE_EMULATOR_CACHE=${TENURE_EMULATOR_CACHE-$cuda_build/emulator-cache} \
    TENURE_EMULATOR_SOURCES=${TENURE_EMULATOR_SOURCES-$cuda_sources} \
    TENURE_REAL_NVRTC=$nvidia_wheels/cu13/lib \
    "$@"
}

build_emulator
