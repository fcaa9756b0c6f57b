// Running totals of [outer, len, columns] along the middle. Each segment of that axis is scanned by
// itself. Then the totals of the segments are scanned, and carried into the segments that follow.
// Elements are T, and totals are the fold's State, which may be wider.

#include "folds.cuh"
#include "view.cuh"

template <class T, class State> struct Segments {
  View<T> x;
  i64 outer, len, segment;
  Divisor segments;
  T* out;
  // As [outer, segments, columns], unless there is only one segment.
  State* totals;
};

// With one column, a warp scans each segment.
// Kernel: scan_rows
template <class Fold, class T, class State = typename Fold::State> struct ScanRows {
  Segments<T, State> s;

  __forceinline__ void run() const {
    i64 tasks = s.outer * s.segments.value;
    for_each_team(tasks, WARP, [&](i64 task, Team team) {
      if (task >= tasks) return;
      i64 row = task, start = s.segments.split(row) * s.segment, end = lesser(start + s.segment, s.len);
      State carried = Fold::identity();
      for (i64 first = start; first < end; first += WARP) {
        i64 i = first + team.lane;
        State total = i < end ? State(s.x[row * s.len + i]) : Fold::identity();
#pragma unroll
        for (int step = 1; step < WARP; step *= 2) {
          State before = __shfl_up_sync(ALL_LANES, total, step);
          if (team.lane >= step) total = Fold::combine(before, total);
        }
        // Even the identity would turn a first -0.0 into 0.0.
        if (first > start) total = Fold::combine(carried, total);
        if (i < end) s.out[row * s.len + i] = T(total);
        carried = __shfl_sync(ALL_LANES, total, WARP - 1);
      }
      if (s.totals && team.lane == 0) s.totals[task] = carried;
    });
  }
};

// Otherwise a thread scans a segment of one column, in order.
// Kernel: scan_columns
template <class Fold, class T, class State = typename Fold::State> struct ScanColumns {
  Segments<T, State> s;
  Divisor columns;

  __forceinline__ void run() const {
    for_each(s.outer * s.segments.value * columns.value, [&](i64 task) {
      i64 block = task, column = columns.split(block), start = s.segments.split(block) * s.segment;
      State total = Fold::identity();
      for (i64 i = start; i < lesser(start + s.segment, s.len); i++) {
        i64 index = (block * s.len + i) * columns.value + column;
        total = i == start ? State(s.x[index]) : Fold::combine(total, s.x[index]);
        s.out[index] = T(total);
      }
      if (s.totals) s.totals[task] = total;
    });
  }
};

// Kernel: carry
template <class Fold, class T, class State = typename Fold::State> struct Carry {
  T* out;
  const State* totals;
  i64 size, segments;
  Divisor len, segment, columns;

  __forceinline__ void run() const {
    for_each(size, [&](i64 index) {
      i64 block = index, column = columns.split(block), number = segment.quotient(len.split(block));
      if (number == 0) return;
      out[index] = T(Fold::combine(totals[(block * segments + number - 1) * columns.value + column], out[index]));
    });
  }
};
