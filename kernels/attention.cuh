// Attention, which keeps the softmax up as it goes through the keys, and writes no scores.

#include "product.cuh"

// A block for each QUERIES by OUTPUTS of each head's result. It takes KEYS at a time. A team of threads has
// ROWS queries, and each member has every TEAMth of their scores and of their outputs.
// Kernel: attention
template <class T, class M, bool IS_MASKED> struct Attention {
  static constexpr int QUERIES = 64, KEYS = 32, OUTPUTS = 128, DEPTH = 16;
  static constexpr int TEAM = 16, ROWS = QUERIES * TEAM / THREADS, SCORES = KEYS / TEAM, SUMS = OUTPUTS / TEAM;

  Stack<T> query, key, value;
  Stack<M> mask;
  i64 heads, queries, keys, features, outputs;
  u64 causal;
  f64 scale;
  T* out;

  // Copies part of a matrix of `height` by `width` to shared memory, with zeros beyond its edges. The spare
  // column puts the elements of a column in different banks.
  template <int DOWN, int PITCH>
  static __forceinline__ void stage(T (&tile)[DOWN][PITCH], Matrix<T> from, i64 top, i64 left, i64 height, i64 width) {
    for (int n = threadIdx.x; n < DOWN * (PITCH - 1); n += THREADS) {
      int row = n / (PITCH - 1), column = n % (PITCH - 1);
      tile[row][column] = top + row < height && left + column < width ? from(top + row, left + column) : 0;
    }
  }

  // Gives minus infinity for a key that the query does not see, whatever their product is.
  __forceinline__ T score(T product, i64 head, i64 row, i64 column) const {
    if (row >= queries || column >= keys || (causal && column > row)) return lowest<T>();
    T scaled = product * T(scale);
    if constexpr (!IS_MASKED) {
      return scaled;
    } else if constexpr (same<M, bool>) {
      return mask[head](row, column) ? scaled : lowest<T>();
    } else {
      T bias = convert<T>(mask[head](row, column));
      return bias == lowest<T>() ? bias : scaled + bias;
    }
  }

  // Where keys can be hidden, a hidden value adds nothing even if it is not finite.
  __forceinline__ T weigh(T weight, T x, T sum) const {
    return weight == 0 && (IS_MASKED || causal) ? sum : fma(weight, x, sum);
  }

  __forceinline__ void run() const {
    i64 down = (queries + QUERIES - 1) / QUERIES, across = (outputs + OUTPUTS - 1) / OUTPUTS;
    for (i64 tile = blockIdx.x; tile < heads * down * across; tile += gridDim.x) {
      attend(tile / across / down, tile / across % down * QUERIES, tile % across * OUTPUTS);
    }
  }

  __forceinline__ void attend(i64 head, i64 top, i64 left) const {
    __shared__ T some_queries[QUERIES][DEPTH + 1], some_keys[KEYS][DEPTH + 1];
    __shared__ T weights[QUERIES][KEYS + 1], some_values[DEPTH][OUTPUTS + 1];
    Team team{TEAM, int(threadIdx.x % TEAM)};
    int own = threadIdx.x / TEAM * ROWS;
    T greatest[ROWS], totals[ROWS] = {}, sums[ROWS][SUMS] = {};
#pragma unroll
    for (int r = 0; r < ROWS; r++) greatest[r] = lowest<T>();

    for (i64 first = 0; first < (causal ? lesser(keys, top + QUERIES) : keys); first += KEYS) {
      T scores[ROWS][SCORES] = {};
      for (i64 feature = 0; feature < features; feature += DEPTH) {
        stage(some_queries, query[head], top, feature, queries, features);
        stage(some_keys, key[head], first, feature, keys, features);
        __syncthreads();
        for (int i = 0; i < (top + own < queries ? DEPTH : 0); i++) {
#pragma unroll
          for (int n = 0; n < ROWS * SCORES; n++) {
            T& sum = scores[n / SCORES][n % SCORES];
            sum = fma(some_queries[own + n / SCORES][i], some_keys[n % SCORES * TEAM + team.lane][i], sum);
          }
        }
        __syncthreads();
      }
#pragma unroll
      for (int r = 0; r < ROWS; r++) {
        T most = greatest[r];
#pragma unroll
        for (int n = 0; n < SCORES; n++) {
          scores[r][n] = score(scores[r][n], head, top + own + r, first + n * TEAM + team.lane);
          most = greater(most, scores[r][n]);
        }
        most = team.fold(most, [](T a, T b) { return greater(a, b); });
        T shift = most == lowest<T>() ? 0 : most, fading = exp(greatest[r] - shift);
        greatest[r] = most;
        totals[r] *= fading;
#pragma unroll
        for (int n = 0; n < SCORES; n++)
          totals[r] += weights[own + r][n * TEAM + team.lane] = exp(scores[r][n] - shift);
#pragma unroll
        for (int n = 0; n < SUMS; n++) sums[r][n] = weigh(fading, sums[r][n], 0);
      }
      for (int part = 0; part < lesser<i64>(KEYS, keys - first); part += DEPTH) {
        stage(some_values, value[head], first + part, left, keys, outputs);
        __syncthreads();
#pragma unroll
        for (int n = 0; n < SUMS; n++) {
          for (int i = 0; i < (top + own < queries && left + n * TEAM < outputs ? DEPTH : 0); i++) {
            T x = some_values[i][n * TEAM + team.lane];
#pragma unroll
            for (int r = 0; r < ROWS; r++) sums[r][n] = weigh(weights[own + r][part + i], x, sums[r][n]);
          }
        }
        __syncthreads();
      }
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      T total = team.fold(totals[r], [](T a, T b) { return a + b; });
#pragma unroll
      for (int n = 0; n < SUMS; n++) {
        i64 row = top + own + r, column = left + n * TEAM + team.lane;
        if (row < queries && column < outputs) {
          out[(head * queries + row) * outputs + column] = total == 0 ? 0 : sums[r][n] / total;
        }
      }
    }
  }
};

// Causal attention over a cache, with a warp for each query of each head. Its lanes score a key each, and then sum a
// few outputs each. Kernel: causal_attention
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
