// What the pass-through NVRTC gives in place of a cubin: a line that describes it, then the source.
#pragma once
#include <cstring>
#include <optional>

#include "files.h"

namespace emulator {

struct Image {
  static constexpr char MAGIC[] = "TENURE-EMULATED-CUBIN";

  int architecture = 0;  // 90 for sm_90
  int compiler_major = 0;
  int compiler_minor = 0;
  std::string source;

  // Ends with a zero byte, because cuModuleLoadData is given no length.
  std::string encode() const {
    std::ostringstream text;
    text << MAGIC << ' ' << std::to_string(architecture) << ' ' << std::to_string(compiler_major) << ' '
         << std::to_string(compiler_minor) << ' ' << content_key(source) << '\n'
         << source << '\0';
    return text.str();
  }

  static std::optional<Image> decode(const char* bytes) {
    if (std::strncmp(bytes, MAGIC, std::strlen(MAGIC)) != 0) return {};
    Image image;
    char key[40];
    const char* line_end = std::strchr(bytes, '\n');
    int fields = std::sscanf(bytes + std::strlen(MAGIC), "%d %d %d %39s", &image.architecture, &image.compiler_major,
                             &image.compiler_minor, key);
    if (!line_end || fields != 4) return {};
    image.source = line_end + 1;
    if (content_key(image.source) != key) return {};
    return image;
  }
};

}  // namespace emulator
