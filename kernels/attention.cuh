// Causal attention over a cache, which keeps the softmax up as it goes and writes no scores.

#include "product.cuh"

// A warp for each query of each head. Its lanes score a key each, and then sum a few outputs each.
// Kernel: causal_attention
template <class K, class V> struct CausalAttention {
  static constexpr int HELD = 8;

  Stack<f32> query;
  Stack<K> key;
  Stack<V> value;
  const i64* offsets;
  // `heads` share a key, and `heads_in_batch` an offset.
  i64 rows, queries, heads, heads_in_batch, keys, features, outputs, window;
  f64 scale;
  f32* out;

  __forceinline__ void run() const {
    for_each_team(rows, WARP, [&](i64 row, Team team) {
      if (row >= rows) return;
      i64 head = row / queries, place = row % queries;
      auto q = query[head];
      auto k = key[head / heads];
      auto v = value[head / heads];
      i64 stop = greater(-queries, lesser(offsets[head / heads_in_batch], window + keys)) + place + 1;
      i64 start = greater(stop - window, i64(0)), end = lesser(stop, keys);
      f32 greatest = lowest<f32>(), total = 0, sums[HELD] = {};
      for (i64 first = start; first < end; first += WARP) {
        f32 score = lowest<f32>();
        if (first + team.lane < end) {
          score = 0;
          for (i64 i = 0; i < features; i++) score = fma(q(place, i), widen(k(first + team.lane, i)), score);
          score *= f32(scale);
        }
        f32 most = greater(greatest, team.fold(score, [](f32 a, f32 b) { return greater(a, b); }));
        f32 shift = most == lowest<f32>() ? 0 : most;
        f32 fading = exp(greatest - shift), weight = exp(score - shift);
        total = total * fading + team.fold(weight, [](f32 a, f32 b) { return a + b; });
        greatest = most;
#pragma unroll
        for (int n = 0; n < HELD; n++) sums[n] *= fading;
        // By its exchanges, each lane meets every key once.
        for (int step = 0; step < WARP; step++) {
          f32 share = exchange(weight, step);
          i64 seen = first + (team.lane ^ step);
#pragma unroll
          for (int n = 0; n < HELD; n++) {
            i64 output = n * WARP + team.lane;
            if (seen < end && output < outputs) sums[n] = fma(share, widen(v(seen, output)), sums[n]);
          }
        }
      }
#pragma unroll
      for (int n = 0; n < HELD; n++) {
        i64 output = n * WARP + team.lane;
        if (output < outputs) out[row * outputs + output] = total == 0 ? 0 : sums[n] / total;
      }
    });
  }
};
