// Reading and writing at positions that come from arrays. FindOutside has checked those first, so no
// kernel can fault.

#include "arithmetic.cuh"
#include "grid.cuh"
#include "view.cuh"

// Lowers `found` to the number of the first element that is neither within the bounds nor `excused`.
// Kernel: find_outside
template <class T> struct FindOutside {
  View<T> x;
  i64 size;
  T low, high;
  u64 has_excused;
  T excused;
  u64* found;

  __forceinline__ void run() const {
    u64 first = ~0ull;
    for_each(size, [&](i64 i) {
      T value = x[i];
      if (!(value >= low && value <= high) && !(has_excused && value == excused)) first = lesser(first, u64(i));
    });
    if (first != ~0ull) atomicMin(found, first);
  }
};

// From each of the `origins`, copies a slab at each offset.
// Kernel: gather
template <class T> struct Gather {
  View<T> origins;
  const i64* offsets;
  Divisor count;
  Layout slab;
  Divisor slab_size;
  T* out;
  i64 size;

  __forceinline__ void run() const {
    for_each(size, [&](i64 i) {
      i64 rest = i, within = slab.locate(slab_size.split(rest)), offset = offsets[count.split(rest)];
      out[i] = (&origins[rest])[offset + within];
    });
  }
};

// No thread adds many more values than this one by one, or it could outlast a display's watchdog.
[[maybe_unused]] constexpr i64 STRETCH = 2048;

// Sums each whole stretch of values in `order`, if all of it goes to one offset.
// Kernel: sum_stretches
template <class T> struct SumStretches {
  Divisor slab_size;
  const i64* offsets;
  const i64* order;
  i64 count;
  const T* values;
  T* out;

  __forceinline__ void run() const {
    for_each(count * slab_size.value, [&](i64 index) {
      i64 n = index, within = slab_size.split(n);
      const i64* stretch = order + n * STRETCH;
      if (offsets[stretch[0]] != offsets[stretch[STRETCH - 1]]) return;
      T sum = values[stretch[0] * slab_size.value + within];
      for (i64 i = 1; i < STRETCH; i++) sum = op::Add(sum, values[stretch[i] * slab_size.value + within]);
      out[index] = sum;
    });
  }
};

// Writes or adds a slab of values at each offset. `order` sorts the offsets stably, and one thread sees
// to each run of equal ones, so the result is that of writing them in turn.
// Kernel: scatter
template <class T, bool ADD> struct Scatter {
  View<T> slab;
  Divisor slab_size;
  const i64* offsets;
  const i64* order;
  i64 count;
  const T* values;
  // What `SumStretches` gave, if there is more than one stretch.
  const T* stretches;

  __forceinline__ void run() const {
    for_each(count * slab_size.value, [&](i64 n) {
      i64 within = slab_size.split(n), offset = offsets[order[n]];
      auto is_same = [&](i64 other) { return other >= 0 && other < count && offsets[order[other]] == offset; };
      T* target = &slab[within] + offset;
      if constexpr (ADD) {
        if (is_same(n - 1)) return;
        T sum = *target;
        while (is_same(n)) {
          bool is_summed = stretches && n % STRETCH == 0 && is_same(n + STRETCH - 1);
          const T* terms = is_summed ? stretches + n / STRETCH * slab_size.value : values + order[n] * slab_size.value;
          sum = op::Add(sum, terms[within]);
          n += is_summed ? STRETCH : 1;
        }
        *target = sum;
      } else if (!is_same(n + 1)) {
        *target = values[order[n] * slab_size.value + within];
      }
    });
  }
};

// Lists the positions at which a running count rises.
// Kernel: compact
struct Compact {
  const i64* counts;
  i64 size;
  i64* out;

  __forceinline__ void run() const {
    for_each(size, [&](i64 i) {
      i64 before = i == 0 ? 0 : counts[i - 1];
      if (counts[i] > before) out[before] = i;
    });
  }
};

// Kernel: count_bins
struct CountBins {
  const i64* bins;
  i64 size;
  u64* counts;

  __forceinline__ void run() const {
    for_each(size, [&](i64 i) { atomicAdd(counts + bins[i], 1ull); });
  }
};

// Kernel: label_losses
template <class T> struct LabelLosses {
  const T* rows;
  const i64* labels;
  i64 size, classes, ignored;
  T* out;

  __forceinline__ void run() const {
    for_each(size, [&](i64 i) { out[i] = labels[i] == ignored ? 0 : -rows[i * classes + labels[i]]; });
  }
};
