// Stable sorting of contiguous rows, and searching in them. Elements become keys. Short runs of those
// are sorted in shared memory, and then merged in pairs until each row is one run.

#include "grid.cuh"
#include "view.cuh"

// An integer that is ordered as elements are, and equal for those that tie. NaN is last either way.
template <class T> __forceinline__ u64 key_of(T element, bool descending = false) {
  constexpr u64 SIGN = 1ull << 63;
  auto x = widen(element);
  u64 key;
  if constexpr (is_float<T>) {
    if (x != x) return ~0ull;
    key = x == 0 ? 0 : sizeof(x) == 8 ? u64(__double_as_longlong(x)) : u64(__float_as_uint(x)) << 32;
    key = key & SIGN ? ~key : key | SIGN;
  } else {
    key = is_signed<T> ? u64(x) ^ SIGN : u64(x);
  }
  return descending ? ~key : key;
}

// Kernel: make_keys
template <class T> struct MakeKeys {
  const T* x;
  i64 size;
  // Inverting a key, unlike descending, puts NaN first.
  u64 descending, inverted;
  u64* keys;

  __forceinline__ void run() const {
    for_each(size, [&](i64 i) { keys[i] = key_of(x[i], descending) ^ (inverted ? ~0ull : 0); });
  }
};

// Sorts runs of `span` keys in place, with a bitonic network, and notes where each was in its row.
// Kernel: sort_runs
struct SortRuns {
  static constexpr int TILE = 2 * THREADS;
  u64* keys;
  i64* positions;
  i64 rows, len, span;
  Divisor runs;

  // Calls `visit` with this thread's slots of a tile, the start of each one's row, and its position there.
  template <class F> __forceinline__ void each_slot(i64 tile, F visit) const {
    for (int slot = threadIdx.x; slot < TILE; slot += THREADS) {
      i64 row = tile * (TILE / int(span)) + slot / int(span);
      i64 position = runs.split(row) * span + slot % int(span);
      visit(slot, row < rows && position < len, row * len, position);
    }
  }

  __forceinline__ void run() const {
    __shared__ u64 tile_keys[TILE];
    __shared__ int slots[TILE];
    for (i64 tile = blockIdx.x; tile * TILE < rows * runs.value * span; tile += gridDim.x) {
      each_slot(tile, [&](int slot, bool exists, i64 first, i64 position) {
        tile_keys[slot] = exists ? keys[first + position] : ~0ull;
        slots[slot] = slot;
      });
      for (int size = 2; size <= span; size *= 2) {
        for (int gap = size / 2; gap > 0; gap /= 2) {
          __syncthreads();
          // The first step of each merge compares mirror images, so that every comparison ascends.
          int low = 2 * threadIdx.x - (threadIdx.x & (gap - 1)), high = gap == size / 2 ? low ^ (size - 1) : low + gap;
          u64 a = tile_keys[low], b = tile_keys[high];
          int a_slot = slots[low], b_slot = slots[high];
          if (a > b || (a == b && a_slot > b_slot)) {
            tile_keys[low] = b, tile_keys[high] = a;
            slots[low] = b_slot, slots[high] = a_slot;
          }
        }
      }
      __syncthreads();
      each_slot(tile, [&](int slot, bool exists, i64 first, i64 position) {
        if (!exists) return;
        keys[first + position] = tile_keys[slot];
        positions[first + position] = position + slots[slot] - slot;
      });
    }
  }
};

// Merges neighbouring runs of `span`, a power of two. Each key finds its place by searching the other run.
// Kernel: merge_runs
struct MergeRuns {
  const u64* keys;
  const i64* positions;
  i64 size, span;
  Divisor len;
  u64* merged_keys;
  i64* merged_positions;

  __forceinline__ void run() const {
    for_each(size, [&](i64 index) {
      i64 row = index, i = len.split(row), first = row * len.value;
      i64 own = i & ~(span - 1), other = lesser(own ^ span, len.value);
      u64 key = keys[index];
      auto before = [&](i64 j) { return other < own ? keys[first + j] <= key : keys[first + j] < key; };
      i64 passed = partition_point(other, lesser(other + span, len.value), before) - other;
      i64 place = first + (own & ~span) + (i - own) + passed;
      merged_keys[place] = key;
      merged_positions[place] = positions[index];
    });
  }
};

// Takes from each row the elements at the first `count` of its positions.
// Kernel: pick
template <class T> struct Pick {
  const T* x;
  const i64* positions;
  i64 len;
  Divisor count;
  T* out;
  i64 size;

  __forceinline__ void run() const {
    for_each(size, [&](i64 i) {
      i64 row = i, n = count.split(row);
      out[i] = x[row * len + positions[row * len + n]];
    });
  }
};

// Kernel: search_sorted
template <class T> struct SearchSorted {
  const T* sorted;
  i64 len;
  const T* values;
  i64 size;
  u64 count_ties;
  i64* out;

  __forceinline__ void run() const {
    for_each(size, [&](i64 i) {
      u64 key = key_of(values[i]);
      auto before = [&](i64 j) { return count_ties ? key_of(sorted[j]) <= key : key_of(sorted[j]) < key; };
      out[i] = partition_point(0, len, before);
    });
  }
};

// Flags where each run of equal elements starts, and the end. Each NaN is a run of its own.
// Kernel: flag_runs
template <class T> struct FlagRuns {
  const T* sorted;
  i64 len;
  bool* flags;

  __forceinline__ void run() const {
    for_each(len + 1, [&](i64 i) { flags[i] = i == 0 || i == len || widen(sorted[i]) != widen(sorted[i - 1]); });
  }
};

// Kernel: number_runs
struct NumberRuns {
  const i64* positions;
  i64 size;
  const i64* bounds;
  i64 count;
  i64* out;

  __forceinline__ void run() const {
    for_each(size,
             [&](i64 i) { out[positions[i]] = partition_point(0, count, [&](i64 j) { return bounds[j] <= i; }) - 1; });
  }
};
