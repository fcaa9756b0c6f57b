// What a running kernel calls: the sanitisers' hooks, barriers, shuffles and atomics.
#include <algorithm>
#include <cstring>

#include "device.h"
#include "grid.h"
#include "memory.h"

using namespace emulator;
using grid::running;

#define CALLER __builtin_return_address(0)

namespace {

// Checks an access within one page, and returns how many of its bytes had been written.
[[gnu::always_inline]] inline size_t check_part(uintptr_t address, size_t bytes, Access access, const void* caller) {
  Page* page = memory::page_at(address);
  if (!page) {
    Build& build = *running.build;
    if (access == Access::READ && address >= build.start && address < build.shared_start) return bytes;
    size_t index = (address - build.shared_start) / Page::SIZE;
    if (index < build.shared_pages.size()) page = &build.shared_pages[index];
  }
  if (!page || address % Page::SIZE + bytes > page->size ||
      (page->state == Page::State::GLOBAL && page->device != running.device)) {
    grid::fail(*memory::check_bounds(running.device, address, bytes, access), caller);
  }
  size_t initialised = 0;
  if (const Fault* fault = page->touch(address, bytes, access, initialised)) grid::fail(*fault, caller);
  return initialised;
}

inline bool is_private(uintptr_t address) {
  ++running.effort;
  return address - running.private_start < grid::PRIVATE_SIZE;
}

template <size_t BYTES, Access ACCESS>
[[gnu::noinline]] void check_scalar(uintptr_t address, const void* caller) {
  if (address % BYTES) grid::fail(MISALIGNED, caller);
  if (check_part(address, BYTES, ACCESS, caller) < BYTES && ACCESS != Access::WRITE) {
    grid::fail(UNINITIALISED, caller);
  }
}

// A struct may have padding, so only some of it need have been written. Only the compiler knows its
// alignment, and checks that itself.
[[gnu::noinline]] void check_struct(uintptr_t address, size_t bytes, Access access, const void* caller) {
  size_t initialised = 0;
  for (size_t part; bytes; address += part, bytes -= part) {
    part = std::min(bytes, Page::SIZE - address % Page::SIZE);
    initialised += check_part(address, part, access, caller);
  }
  if (!initialised && access == Access::READ) grid::fail(UNINITIALISED, caller);
}

template <class T, class Combine>
T atomic(T* target, Combine combine, const void* caller) {
  check_scalar<sizeof(T), Access::ATOMIC>(reinterpret_cast<uintptr_t>(target), caller);
  T old = *target;
  *target = combine(old);
  return old;
}

// `choose` maps a lane's place in its segment of `width` lanes to the place that it reads.
template <class T, class Choose>
T shuffle(unsigned mask, T value, int width, const void* caller, Choose choose) {
  if (width < 1 || width > 32 || width & (width - 1)) grid::fail(BAD_SHUFFLE, caller);
  int lane = timeline.thread % 32, place = lane % width;
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = grid::shuffle(mask, bits, lane - place + choose(lane, place), caller);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace

extern "C" {

void __tsan_init() {}

#define SCALAR_HOOKS(BYTES)                                                        \
  void __tsan_read##BYTES(uintptr_t address) {                                     \
    if (!is_private(address)) check_scalar<BYTES, Access::READ>(address, CALLER);  \
  }                                                                                \
  void __tsan_write##BYTES(uintptr_t address) {                                    \
    if (!is_private(address)) check_scalar<BYTES, Access::WRITE>(address, CALLER); \
  }
SCALAR_HOOKS(1)
SCALAR_HOOKS(2)
SCALAR_HOOKS(4)
SCALAR_HOOKS(8)

void __tsan_read16(uintptr_t address) {
  if (!is_private(address)) check_struct(address, 16, Access::READ, CALLER);
}

void __tsan_write16(uintptr_t address) {
  if (!is_private(address)) check_struct(address, 16, Access::WRITE, CALLER);
}

void __tsan_read_range(uintptr_t address, size_t bytes) {
  if (!is_private(address)) check_struct(address, bytes, Access::READ, CALLER);
}

void __tsan_write_range(uintptr_t address, size_t bytes) {
  if (!is_private(address)) check_struct(address, bytes, Access::WRITE, CALLER);
}

#define UNDEFINED(name, fault) \
  void __ubsan_handle_##name() { grid::fail(fault, CALLER); }
UNDEFINED(type_mismatch_v1_abort, MISALIGNED)
UNDEFINED(out_of_bounds_abort, OUT_OF_BOUNDS_INDEX)
UNDEFINED(shift_out_of_bounds_abort, BAD_SHIFT)
UNDEFINED(add_overflow_abort, SIGNED_OVERFLOW)
UNDEFINED(sub_overflow_abort, SIGNED_OVERFLOW)
UNDEFINED(mul_overflow_abort, SIGNED_OVERFLOW)
UNDEFINED(negate_overflow_abort, SIGNED_OVERFLOW)
UNDEFINED(divrem_overflow_abort, BAD_DIVISION)
UNDEFINED(float_cast_overflow_abort, BAD_CAST)
UNDEFINED(missing_return, MISSING_RETURN)

}  // extern "C"

namespace device {

void __syncthreads(int line) { grid::wait_at_barrier(line, CALLER); }

#define SHUFFLES(T)                                                                                                 \
  T __shfl_sync(unsigned mask, T value, int source, int width) {                                                    \
    return shuffle(mask, value, width, CALLER, [=](int, int) { return source & (width - 1); });                     \
  }                                                                                                                 \
  T __shfl_xor_sync(unsigned mask, T value, int bits, int width) {                                                  \
    return shuffle(mask, value, width, CALLER, [=](int lane, int place) {                                           \
      int wanted = (lane ^ (bits & 31)) - (lane - place);                                                           \
      return wanted < width ? wanted : place;                                                                       \
    });                                                                                                             \
  }                                                                                                                 \
  T __shfl_up_sync(unsigned mask, T value, unsigned by, int width) {                                                \
    return shuffle(mask, value, width, CALLER,                                                                      \
                   [by = int(by % 32)](int, int place) { return place >= by ? place - by : place; });               \
  }                                                                                                                 \
  T __shfl_down_sync(unsigned mask, T value, unsigned by, int width) {                                              \
    return shuffle(mask, value, width, CALLER,                                                                      \
                   [by = int(by % 32), width](int, int place) { return place + by < width ? place + by : place; }); \
  }
EMULATOR_INTEGERS(SHUFFLES)
SHUFFLES(float)
SHUFFLES(double)

unsigned atomicAdd(unsigned* target, unsigned value) {
  return atomic(target, [=](auto old) { return old + value; }, CALLER);
}

unsigned long long atomicAdd(unsigned long long* target, unsigned long long value) {
  return atomic(target, [=](auto old) { return old + value; }, CALLER);
}

unsigned long long atomicMin(unsigned long long* target, unsigned long long value) {
  return atomic(target, [=](auto old) { return std::min(old, value); }, CALLER);
}

}  // namespace device
