// Builds kernels with g++, keeps the libraries by content, and finds their shared arrays and lines.
#include "module.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <algorithm>
#include <cstring>

#include "context.h"
#include "files.h"

namespace emulator {
namespace {

// The sanitisers only insert calls. hooks.cpp answers them, and their own runtimes are never linked.
constexpr char OPTIONS[] =
    "-std=c++17 -w -pipe -nostdinc -nostdlib -shared -fPIC -fno-plt -fvisibility=hidden -fno-gnu-unique "
    "-fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-asynchronous-unwind-tables -fno-stack-protector "
    "-fno-strict-aliasing -ffp-contract=off -DEMULATOR_KERNEL "
    "-fsanitize=thread,alignment,bounds-strict,shift-exponent,signed-integer-overflow,"
    "integer-divide-by-zero,float-cast-overflow,return -fno-sanitize-recover=all "
    "--param=tsan-instrument-func-entry-exit=0 -Wl,--build-id=none,-z,noseparate-code,-z,norelro";

// About as much work as takes the time of an optimised build.
constexpr uint64_t HOT_EFFORT = 30'000'000;

std::string shell_word(const std::string& word) {
  std::string result = "'";
  for (char c : word) result += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return result + "'";
}

// A host that ignores SIGCHLD hides the exit status, so callers judge by what the command made.
std::string output_of(const std::string& command) {
  FILE* pipe = popen(command.c_str(), "re");
  if (!pipe) return "cannot start a shell";
  std::string output;
  char buffer[4096];
  while (size_t count = std::fread(buffer, 1, sizeof buffer, pipe)) output.append(buffer, count);
  pclose(pipe);
  return output;
}

size_t start_of_identifier(const std::string& text, size_t end) {
  while (end > 0 && (std::isalnum(static_cast<unsigned char>(text[end - 1])) || text[end - 1] == '_')) --end;
  return end;
}

// The only variables that a kernel's library has in .bss are its shared arrays.
void find_shared_arrays(const std::string& path, Build& build) {
  std::string file = read_file(path);
  auto header = reinterpret_cast<const Elf64_Ehdr*>(file.data());
  auto sections = reinterpret_cast<const Elf64_Shdr*>(file.data() + header->e_shoff);
  std::vector<Elf64_Sym> arrays;
  size_t end_of_constants = 0;
  for (auto section = sections; section != sections + header->e_shnum; ++section) {
    if (section->sh_flags & SHF_ALLOC && section->sh_type != SHT_NOBITS) {
      end_of_constants = std::max<size_t>(end_of_constants, section->sh_addr + section->sh_size);
    }
    if (section->sh_type != SHT_SYMTAB) continue;
    auto symbols = reinterpret_cast<const Elf64_Sym*>(file.data() + section->sh_offset);
    std::copy_if(symbols, symbols + section->sh_size / sizeof *symbols, std::back_inserter(arrays),
                 [&](const Elf64_Sym& symbol) {
                   return symbol.st_size && symbol.st_shndx < header->e_shnum &&
                          sections[symbol.st_shndx].sh_type == SHT_NOBITS && symbol.st_value % Page::SIZE == 0;
                 });
  }
  size_t shared_offset = (end_of_constants + Page::SIZE - 1) / Page::SIZE * Page::SIZE;
  build.shared_start = build.start + shared_offset;
  for (const Elf64_Sym& array : arrays) {
    for (size_t offset = 0; offset < array.st_size; offset += Page::SIZE) {
      size_t index = (array.st_value + offset - shared_offset) / Page::SIZE;
      if (index >= build.shared_pages.size()) build.shared_pages.resize(index + 1);
      build.shared_pages[index].state = Page::State::SHARED;
      build.shared_pages[index].size = std::min<size_t>(Page::SIZE, array.st_size - offset);
    }
  }
}

}  // namespace

Module* Module::load(const std::string& source) {
  auto module = new Module;
  module->source = source;
  // This builds about as quickly as -O0, which would not inline.
  if (module->translate()) module->build = module->open("-Og");
  if (!module->build) {
    delete module;
    return nullptr;
  }
  module->parameter_size = module->build.load()->parameter_size;
  return module;
}

void Module::optimise_if_hot() {
  if (effort < HOT_EFFORT || optimised.exchange(true)) return;
  if (Build* faster = open("-O1")) build = faster;
}

// Finds the kernel, and adds an entry point that knows the type of its parameter.
bool Module::translate() {
  constexpr char BOUNDS[] = "__launch_bounds__(";
  size_t kernel = source.rfind("extern \"C\" __global__");
  size_t open = source.find('(', kernel);
  if (size_t bounds = source.find(BOUNDS, kernel); bounds < open) {
    if (int limit = std::atoi(&source[open + 1])) thread_limit = limit;
    open = source.find('(', source.find(')', open));
  }
  size_t close = source.find(')', open);
  if (close == source.npos) {
    report("cuModuleLoadData", "the source has no extern \"C\" __global__ function");
    return false;
  }
  size_t name_start = start_of_identifier(source, open);
  name = source.substr(name_start, open - name_start);

  // A constant struct is passed by reference, which saves copying up to 4 KiB for every thread.
  std::string parameter = source.substr(open + 1, close - open - 1);
  bool constant = parameter.find("const ") != parameter.npos && parameter.find('*') == parameter.npos;
  host_source = source;
  if (constant) host_source.insert(start_of_identifier(source, close), "&");
  host_source += "\nusing EmulatorParameter = decltype(emulator_parameter(" + name + "));\n" +
                 "#pragma GCC visibility push(default)\n"
                 "extern \"C\" const unsigned long emulator_parameter_size = sizeof(EmulatorParameter);\n"
                 "static_assert(sizeof(EmulatorParameter) <= 4096, \"the parameter is too large\");\n"
                 "extern \"C\" void emulator_entry(EmulatorParameter* p) { " +
                 name + "(*p); }\n";
  return true;
}

// Returns the library's path, or nothing.
std::string Module::compile(const std::string& options) const {
  static const auto& header = *new std::string(read_file(DEVICE_HEADER));
  std::string directory = setting("TENURE_EMULATOR_CACHE");
  if (directory.empty()) {
    report(name, "TENURE_EMULATOR_CACHE must name a directory");
    return "";
  }
  std::string stem = directory + "/" + name + "-" + content_key(header + OPTIONS + host_source);
  std::string library = stem + options + ".so";
  library.erase(std::remove(library.begin() + stem.size(), library.end(), ' '), library.end());
  if (std::filesystem::exists(library)) return library;

  write_file(stem + ".cpp", host_source);
  std::string temporary = temporary_name(library);
  std::string output = output_of("exec g++ " + options + " " + OPTIONS + " -include " + shell_word(DEVICE_HEADER) +
                                 " " + shell_word(stem + ".cpp") + " " + shell_word(DRIVER_LIBRARY) + " -o " +
                                 shell_word(temporary) + " 2>&1");
  if (std::rename(temporary.c_str(), library.c_str()) == 0) return library;
  report(name, "g++ cannot build it:\n" + output);
  return "";
}

Build* Module::open(const char* optimisation) const {
  std::string path = compile(optimisation);
  if (path.empty()) return nullptr;
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (!library) {
    report(name, dlerror());
    return nullptr;
  }
  link_map* map;
  dlinfo(library, RTLD_DI_LINKMAP, &map);
  auto result = new Build{};
  result->optimisation = optimisation;
  result->entry = reinterpret_cast<void (*)(const void*)>(dlsym(library, "emulator_entry"));
  result->parameter_size = *static_cast<const size_t*>(dlsym(library, "emulator_parameter_size"));
  result->start = map->l_addr;
  find_shared_arrays(path, *result);
  return result;
}

// Line tables slow every build, and do not change the code, so they are made only after a fault.
std::string Module::trace(const Build& in, const void* return_address) const {
  std::string path = compile(std::string(in.optimisation) + " -g1 -gdwarf-4");
  char offset[32];
  std::snprintf(offset, sizeof offset, " %zx", reinterpret_cast<uintptr_t>(return_address) - 1 - in.start);
  std::istringstream places(output_of("\"$(g++ -print-prog-name=addr2line)\" -i -s -e " + shell_word(path) + offset));
  std::string result;
  for (std::string place; std::getline(places, place);) {
    int line = std::atoi(place.c_str() + (place.find(':') + 1));
    result += (result.empty() ? "at line " : "\n  from line ") + std::to_string(line) + ": " + text_of(line);
  }
  return result;
}

std::string Module::text_of(int line) const {
  std::istringstream lines(source);
  std::string text;
  while (line-- > 0 && std::getline(lines, text)) continue;
  return text.erase(0, text.find_first_not_of(' '));
}

}  // namespace emulator
