// One pass of a reduction of [outer, len, columns] over the middle. It folds each segment of that axis,
// and leaves [outer, segments, columns] for the next pass. Nothing is atomic, so sums are repeatable.

#include "folds.cuh"
#include "view.cuh"

// The source of each pass but the first, whose source is a fused program.
template <class Fold> struct Partials {
  typename Fold::State* states;

  template <int> __forceinline__ Pack<typename Fold::State, 1> apply(i64 index) const { return {{states[index]}}; }
};

template <class Fold> struct Pass {
  i64 outer, len, segment, divisor;
  Divisor segments;
  void* out;

  __forceinline__ void put(i64 index, typename Fold::State state) const {
    if (segments.value == 1) static_cast<typename Fold::Result*>(out)[index] = Fold::result(state, divisor);
    else static_cast<typename Fold::State*>(out)[index] = state;
  }
};

// Folds into `states` the packs that `read` gives at `start`, `start + step` and so on, up to `end`. They go
// four at a time, which keeps more loads in flight and rounds less than adding each in turn. The
// positions of neighbouring lanes are `spread` apart.
template <class Fold, int LANES, class F>
__forceinline__ void fold_packs(typename Fold::State (&states)[LANES], i64 start, i64 end, i64 step, int spread,
                                F read) {
  for (i64 i = start; i < end; i += 4 * step) {
    decltype(read(i)) packs[4];
#pragma unroll
    for (int k = 0; k < 4; k++) {
      if (i + k * step < end) packs[k] = read(i + k * step);
    }
#pragma unroll
    for (int n = 0; n < LANES; n++) {
      auto state = [&](int k) {
        return i + k * step < end ? Fold::state(packs[k][n], i + k * step + n * spread) : Fold::identity();
      };
      auto part = Fold::combine(Fold::combine(state(0), state(1)), Fold::combine(state(2), state(3)));
      states[n] = Fold::combine(states[n], part);
    }
  }
}

// With one column, a team folds each segment.
// Kernel: reduce_rows
template <class Fold, class Source, int LANES> struct ReduceRows {
  Source source;
  Pass<Fold> pass;
  i64 width;

  __forceinline__ void run() const {
    i64 tasks = pass.outer * pass.segments.value;
    for_each_team(tasks, width, [&](i64 task, Team team) {
      i64 row = task, start = pass.segments.split(row) * pass.segment, first = row * pass.len;
      i64 end = task < tasks ? lesser(start + pass.segment, pass.len) : start;
      i64 packed_end = end - (end - start) % LANES;
      typename Fold::State states[LANES];
#pragma unroll
      for (int n = 0; n < LANES; n++) states[n] = Fold::identity();
      fold_packs<Fold>(states, start + team.lane * LANES, packed_end, team.width * LANES, 1,
                       [&](i64 i) { return source.template apply<LANES>(first + i); });
      auto state = states[0];
      if constexpr (LANES > 1) {
#pragma unroll
        for (int n = 1; n < LANES; n++) state = Fold::combine(state, states[n]);
#pragma unroll 1
        for (i64 i = packed_end + team.lane; i < end; i += team.width) {
          state = Fold::combine(state, Fold::state(source.template apply<1>(first + i)[0], i));
        }
      }
      state = fold<Fold>(team, state);
      if (task < tasks && team.lane == 0) pass.put(task, state);
    });
  }
};

// With more, a thread folds a segment of LANES of them.
// Kernel: reduce_columns
template <class Fold, class Source, int LANES> struct ReduceColumns {
  Source source;
  Pass<Fold> pass;
  Divisor packs;

  __forceinline__ void run() const {
    for_each(pass.outer * pass.segments.value * packs.value, [&](i64 task) {
      i64 block = task, pack = packs.split(block), start = pass.segments.split(block) * pass.segment;
      typename Fold::State states[LANES];
#pragma unroll
      for (int n = 0; n < LANES; n++) states[n] = Fold::identity();
      fold_packs<Fold>(states, start, lesser(start + pass.segment, pass.len), 1, 0, [&](i64 i) {
        return source.template apply<LANES>(((block * pass.len + i) * packs.value + pack) * LANES);
      });
#pragma unroll
      for (int n = 0; n < LANES; n++) pass.put(task * LANES + n, states[n]);
    });
  }
};
