// The history of each piece of memory, and the rules that find races and uninitialised reads in it.
//
// Threads run one at a time, and a clock ticks at each launch, block and barrier. An earlier access is
// ordered before this one if it was made in an earlier launch, by this thread, or by this block before
// its last barrier. Any other pair is a race, unless both are reads or both are atomic.
#pragma once
#include <cstddef>
#include <cstdint>

#include "fault.h"

namespace emulator {

enum class Access { READ, WRITE, ATOMIC };

struct Timeline {
  static constexpr uint16_t SEVERAL_THREADS = 0x7fff;

  uint32_t now = 1;  // Also the time of the last barrier. 0 means never.
  uint32_t launch_start = 1;
  uint32_t block_start = 1;
  uint16_t thread = 0;

  void pass_barrier() { ++now; }
  void start_block() { block_start = ++now; }
  void start_launch() { launch_start = block_start = ++now; }
};

inline Timeline timeline;

// The last write, and the read that is hardest to be ordered after.
struct Cell {
  uint32_t written_at, read_at;
  uint16_t writer : 15, atomic : 1;
  uint16_t reader;
};

// The history of up to 4 KiB. It keeps a cell for each word until part of a word is accessed.
// All zeros is a page that is no part of anything.
struct Page {
  static constexpr size_t SIZE = 4096;
  enum class State : uint8_t { UNUSED, GLOBAL, SHARED, FREED };

  Cell* cells;    // Made at the first access.
  uint16_t size;  // How many of its bytes are in bounds.
  State state;
  uint8_t device;
  uint8_t cell_shift;  // A cell covers 1 << cell_shift bytes.

  // Prepares cells for this access, and fills new memory with NaN.
  void refine(uintptr_t address, size_t bytes);

  // Checks and notes an access that is in bounds. `initialised` counts the bytes that had been written.
  [[gnu::always_inline]] const Fault* touch(uintptr_t address, size_t bytes, Access access, size_t& initialised) {
    if (!cells || (cell_shift && (address | bytes) % 4)) refine(address, bytes);
    const Timeline time = timeline;
    // Shared memory starts afresh in each block.
    uint32_t settled = state == State::SHARED ? time.block_start : time.launch_start;
    uint32_t born = state == State::SHARED ? time.block_start : 1;
    auto ordered = [&](uint32_t at, uint16_t thread) {
      return at < settled || (at >= time.block_start && (at < time.now || thread == time.thread));
    };
    auto race = [&](uint32_t at) { return at < time.block_start ? &RACE_BETWEEN_BLOCKS : &RACE_IN_BLOCK; };

    Cell* cell = cells + (address % SIZE >> cell_shift);
    for (Cell* end = cell + (bytes >> cell_shift); cell != end; ++cell) {
      if (cell->written_at >= born) initialised += size_t{1} << cell_shift;
      bool after_write = ordered(cell->written_at, cell->writer);
      bool after_read = ordered(cell->read_at, cell->reader);
      if (!after_write && !(access == Access::ATOMIC && cell->atomic)) return race(cell->written_at);
      if (access == Access::READ) {
        if (after_read) cell->read_at = time.now;
        cell->reader = after_read ? time.thread : Timeline::SEVERAL_THREADS;
      } else {
        if (!after_read) return race(cell->read_at);
        if (after_write) cell->written_at = time.now;
        cell->writer = after_write ? time.thread : Timeline::SEVERAL_THREADS;
        cell->atomic = access == Access::ATOMIC;
      }
    }
    return nullptr;
  }
};

}  // namespace emulator
