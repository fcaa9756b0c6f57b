// Allocates device memory and checks ranges of it, without a system call in the common case.
#include "memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

namespace emulator {

void Page::refine(uintptr_t address, size_t bytes) {
  Cell* coarse = cells;
  cell_shift = (address | bytes) % 4 ? 0 : 2;
  cells = static_cast<Cell*>(std::calloc((size + 3) >> cell_shift, sizeof(Cell)));
  if (coarse) {
    for (size_t byte = 0; byte < size; ++byte) cells[byte] = coarse[byte / 4];
    std::free(coarse);
  } else {
    std::memset(reinterpret_cast<void*>(address - address % SIZE), 0xff, size);
  }
}

namespace memory {
namespace {

// A freed allocation keeps its addresses until this many others, or this many bytes, have followed it.
constexpr size_t QUARANTINE_COUNT = 1024;
constexpr size_t QUARANTINE_BYTES = 64 << 20;
constexpr size_t GUARD_BYTES = 4 * Page::SIZE;

struct Allocation {
  uintptr_t address;
  size_t bytes;
};

struct Quarantine {
  std::deque<Allocation> allocations;
  size_t bytes = 0;
};

// Never destroyed: other threads may still be freeing while the process exits.
auto& live = *new std::unordered_map<uintptr_t, size_t>;
auto& quarantines = *new std::map<int, Quarantine>;
auto& free_slots = *new std::map<size_t, std::vector<uintptr_t>>;
size_t used = GUARD_BYTES;
int protection_key = -1;
bool uses_mprotect = false;

// The address space that an allocation takes, with the unused pages that follow it.
size_t slot_size(size_t bytes) {
  size_t size = Page::SIZE;
  while (size < bytes) size *= 2;
  return size + GUARD_BYTES;
}

template <class Visit>
void for_each_page(Allocation allocation, Visit visit) {
  for (size_t offset = 0; offset < allocation.bytes; offset += Page::SIZE) {
    visit(*page_at(allocation.address + offset), std::min(Page::SIZE, allocation.bytes - offset));
  }
}

// How much of the range lies in its first page.
size_t first_part(uintptr_t address, size_t bytes) { return std::min(bytes, Page::SIZE - address % Page::SIZE); }

}  // namespace

void* reserve(size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    std::perror("cuda emulator: cannot reserve address space");
    std::abort();
  }
  madvise(start, bytes, MADV_DONTDUMP);
  return start;
}

void initialise() {
  void* start = reserve(ARENA_SIZE);
  arena = reinterpret_cast<uintptr_t>(start);
  pages = static_cast<Page*>(reserve(ARENA_SIZE / Page::SIZE * sizeof(Page)));
  // A protection key opens memory to one thread in nanoseconds. mprotect would take most of a run's time.
  uses_mprotect = std::getenv("TENURE_EMULATOR_MPROTECT");
  if (!uses_mprotect) protection_key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
  if (protection_key >= 0) pkey_mprotect(start, ARENA_SIZE, PROT_READ | PROT_WRITE, protection_key);
  if (uses_mprotect) mprotect(start, ARENA_SIZE, PROT_NONE);
}

Unlocked::Unlocked() {
  if (protection_key >= 0) pkey_set(protection_key, 0);
  if (uses_mprotect) mprotect(reinterpret_cast<void*>(arena), used, PROT_READ | PROT_WRITE);
}

Unlocked::~Unlocked() {
  if (protection_key >= 0) pkey_set(protection_key, PKEY_DISABLE_ACCESS);
  if (uses_mprotect) mprotect(reinterpret_cast<void*>(arena), used, PROT_NONE);
}

uintptr_t allocate(int device, size_t bytes) {
  if (bytes > ARENA_SIZE) return 0;
  size_t size = slot_size(bytes);
  uintptr_t address = arena + used;
  if (auto& slots = free_slots[size]; !slots.empty()) {
    address = slots.back();
    slots.pop_back();
  } else if (size <= ARENA_SIZE - used) {
    used += size;
  } else {
    return 0;
  }
  live[address] = bytes;
  for_each_page({address, bytes}, [&](Page& page, uint16_t in_bounds) {
    page = {nullptr, in_bounds, Page::State::GLOBAL, static_cast<uint8_t>(device), 0};
  });
  return address;
}

std::optional<size_t> release(int device, uintptr_t address) {
  auto found = live.find(address);
  if (found == live.end() || page_at(address)->device != device) return {};
  Allocation allocation{address, found->second};
  live.erase(found);
  for_each_page(allocation, [](Page& page, size_t) {
    std::free(page.cells);
    page = {nullptr, 0, Page::State::FREED, 0, 0};
  });
  quarantines[device].allocations.push_back(allocation);
  quarantines[device].bytes += allocation.bytes;
  return allocation.bytes;
}

void recycle(int device) {
  auto& [allocations, bytes] = quarantines[device];
  while (allocations.size() > QUARANTINE_COUNT ||
         (!allocations.empty() && bytes - allocations.front().bytes > QUARANTINE_BYTES)) {
    Allocation oldest = allocations.front();
    allocations.pop_front();
    bytes -= oldest.bytes;
    for_each_page(oldest, [](Page& page, size_t) { page = {}; });
    free_slots[slot_size(oldest.bytes)].push_back(oldest.address);
  }
}

const Fault* check_bounds(int device, uintptr_t address, size_t bytes, Access access) {
  for (size_t part; bytes; address += part, bytes -= part) {
    part = first_part(address, bytes);
    const Page* page = page_at(address);
    if (page && page->state == Page::State::FREED) return &USE_AFTER_FREE;
    if (!page || address % Page::SIZE + part > page->size) {
      return access == Access::READ ? &OUT_OF_BOUNDS_READ : &OUT_OF_BOUNDS_WRITE;
    }
    if (page->device != device) return &FOREIGN_MEMORY;
  }
  return nullptr;
}

const Fault* touch(int device, uintptr_t address, size_t bytes, Access access) {
  if (const Fault* fault = check_bounds(device, address, bytes, access)) return fault;
  size_t initialised = 0;
  for (size_t done = 0, part; done < bytes; done += part) {
    part = first_part(address + done, bytes - done);
    if (auto fault = page_at(address + done)->touch(address + done, part, access, initialised)) return fault;
  }
  return access != Access::WRITE && initialised < bytes ? &UNINITIALISED : nullptr;
}

}  // namespace memory
}  // namespace emulator
