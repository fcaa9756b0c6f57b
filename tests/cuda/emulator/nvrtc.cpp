// A libnvrtc that lets the real one judge each source, then returns an image that the emulator can run.
#include <dlfcn.h>
#include <nvrtc.h>

#include <vector>

#include "image.h"

using namespace emulator;

struct _nvrtcProgram {
  nvrtcProgram real = nullptr;
  std::string source, log, image;
};

namespace {

void* open_real() {
  // NVRTC asks for its builtins by name, and their directory is not on the loader's path.
  for (const auto& entry : std::filesystem::directory_iterator(REAL_DIRECTORY)) {
    if (entry.path().filename().string().rfind("libnvrtc-builtins.so.", 0) == 0) {
      dlopen(entry.path().c_str(), RTLD_NOW);
    }
  }
  std::string path = REAL_DIRECTORY "/libnvrtc.so." + std::to_string(REAL_MAJOR);
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (!library) {
    std::fprintf(stderr, "cuda emulator: %s\n", dlerror());
    std::abort();
  }
  return library;
}

void* real_symbol(const char* name) {
  static void* library = open_real();
  return dlsym(library, name);
}

#define REAL(function) reinterpret_cast<decltype(&function)>(real_symbol(#function))

std::string real_log(nvrtcProgram real) {
  size_t size = 0;
  REAL(nvrtcGetProgramLogSize)(real, &size);
  std::vector<char> log(size + 1);
  REAL(nvrtcGetProgramLog)(real, log.data());
  return log.data();
}

// The caller did not ask for the statistics.
std::string without_statistics(const std::string& log) {
  std::istringstream lines(log);
  std::string kept;
  for (std::string line; std::getline(lines, line);) {
    bool statistic = line.rfind("ptxas info", 0) == 0 || line.find("bytes stack frame") != line.npos;
    if (!statistic) kept += line + '\n';
  }
  return kept;
}

}  // namespace

nvrtcResult nvrtcVersion(int* major, int* minor) { return REAL(nvrtcVersion)(major, minor); }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return REAL(nvrtcGetNumSupportedArchs)(count); }
nvrtcResult nvrtcGetSupportedArchs(int* list) { return REAL(nvrtcGetSupportedArchs)(list); }
const char* nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int header_count,
                               const char* const* headers, const char* const* header_names) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  nvrtcProgram real;
  nvrtcResult result = REAL(nvrtcCreateProgram)(&real, source, name, header_count, headers, header_names);
  if (result == NVRTC_SUCCESS) *program = new _nvrtcProgram{real, source, "", ""};
  return result;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  if (!program || !*program) return NVRTC_ERROR_INVALID_PROGRAM;
  nvrtcResult result = REAL(nvrtcDestroyProgram)(&(*program)->real);
  delete *program;
  *program = nullptr;
  return result;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char* const* given) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  Image image;
  image.source = program->source;
  nvrtcVersion(&image.compiler_major, &image.compiler_minor);
  std::vector<const char*> options(given, given + option_count);
  for (const char* option : options) std::sscanf(option, "--gpu-architecture=sm_%d", &image.architecture);
  // The statistics spare compile_kernels.py a compilation.
  options.push_back("--ptxas-options=-v");

  nvrtcResult result = REAL(nvrtcCompileProgram)(program->real, options.size(), options.data());
  std::string log = real_log(program->real);
  program->log = without_statistics(log);
  program->image.clear();
  // Like the real one, this has no cubin for a virtual architecture.
  if (result != NVRTC_SUCCESS || !image.architecture) return result;

  program->image = image.encode();
  record(image.source, ".cu", image.source);
  record(image.source,
         ".nvrtc-" + std::to_string(image.compiler_major) + "." + std::to_string(image.compiler_minor) + ".sm_" +
             std::to_string(image.architecture) + ".log",
         log);
  return result;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  *size = program->log.size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  std::memcpy(log, program->log.c_str(), program->log.size() + 1);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  *size = program->image.size();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  program->image.copy(cubin, program->image.size());
  return NVRTC_SUCCESS;
}
