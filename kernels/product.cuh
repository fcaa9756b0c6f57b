// Batches of matrix products, [m, k] by [k, n], of operands that are reached through functions. So a
// convolution is one too.

#include "arithmetic.cuh"
#include "grid.cuh"
#include "view.cuh"

template <class T> __forceinline__ T multiply_add(T a, T b, T sum) {
  if constexpr (is_float<T>) return fma(a, b, sum);
  else return op::Add(op::Multiply(a, b), sum);
}

// Its elements are stored as `S`, and read as `T`.
template <class T, class S = T> struct Matrix {
  const S* first;
  i64 down, across;

  __forceinline__ T operator()(i64 row, i64 column) const { return convert<T>(first[row * down + column * across]); }

  // Whether neighbours in a row lie closer together than those in a column.
  __forceinline__ bool lies_in_rows() const { return op::Abs(across) <= op::Abs(down); }
};

template <class T, class S = T> struct Stack {
  // The first element of each matrix.
  View<S> firsts;
  i64 down, across;

  __forceinline__ Matrix<T, S> operator[](i64 batch) const { return {&firsts[batch], down, across}; }
};

template <class T, class A, class B> struct Stacks {
  Stack<T, A> a;
  Stack<T, B> b;

  __forceinline__ Matrix<T, A> left(i64 batch) const { return a[batch]; }
  __forceinline__ Matrix<T, B> right(i64 batch) const { return b[batch]; }
  __forceinline__ T finish(T sum, i64, i64) const { return sum; }
};

// A thread for each result, for products too thin to fill a tile.
// Kernel: direct_product
template <class T, class Operands> struct DirectProduct {
  Operands operands;
  i64 batches, m, n, k;
  T* out;

  __forceinline__ void run() const {
    for_each(batches * m * n, [&](i64 index) {
      i64 batch = index / n / m, row = index / n % m, column = index % n;
      auto a = operands.left(batch);
      auto b = operands.right(batch);
      T sum = 0;
      for (i64 i = 0; i < k; i++) sum = multiply_add(a(row, i), b(i, column), sum);
      out[index] = operands.finish(sum, batch, row);
    });
  }
};

// Makes a product that of the chain rule, in which zero times anything is zero. Only NaN can change.
// Kernel: mend_product
template <class T, class Operands> struct MendProduct {
  Operands operands;
  i64 batches, m, n, k;
  T* out;

  __forceinline__ void run() const {
    for_each(batches * m * n, [&](i64 index) {
      T plain = out[index];
      if (plain == plain) return;
      i64 batch = index / n / m, row = index / n % m, column = index % n;
      auto a = operands.left(batch);
      auto b = operands.right(batch);
      f64 sum = 0;
      for (i64 i = 0; i < k && sum == sum; i++) sum += op::Chain<f64>(a(row, i), b(i, column));
      out[index] = T(sum);
    });
  }
};

// A block for each tile of results, and a thread for each PART by PART of those.
// Kernel: tiled_product
template <class T, class Operands> struct TiledProduct {
  static constexpr int SIDE = 64, DEPTH = 16, PART = 4, PARTS = SIDE / PART;
  // The spare pack puts the elements of a column in different banks.
  using Panel = Pack<T, PART>[DEPTH][PARTS + 1];

  Operands operands;
  i64 batches, m, n, k;
  T* out;

  // Fills a panel from `read(depth, side)`. Neighbouring threads read what lies together.
  template <class F> static __forceinline__ void stage(Panel& panel, bool along_depth, F read) {
#pragma unroll
    for (int first = 0; first < DEPTH * SIDE; first += THREADS) {
      int i = first + threadIdx.x;
      int depth = along_depth ? i % DEPTH : i / SIDE, side = along_depth ? i / DEPTH : i % SIDE;
      panel[depth][side / PART][side % PART] = read(depth, side);
    }
  }

  __forceinline__ void run() const {
    __shared__ Panel lefts, rights;
    i64 down = (m + SIDE - 1) / SIDE, across = (n + SIDE - 1) / SIDE;
    int y = threadIdx.x / PARTS, x = threadIdx.x % PARTS;
    for (i64 tile = blockIdx.x; tile < batches * down * across; tile += gridDim.x) {
      i64 batch = tile / across / down, top = tile / across % down * SIDE, edge = tile % across * SIDE;
      i64 row = top + y * PART, column = edge + x * PART;
      auto a = operands.left(batch);
      auto b = operands.right(batch);
      T sums[PART][PART] = {};
      for (i64 start = 0; start < k; start += DEPTH) {
        stage(lefts, a.lies_in_rows(),
              [&](int i, int side) { return start + i < k && top + side < m ? a(top + side, start + i) : 0; });
        stage(rights, !b.lies_in_rows(),
              [&](int i, int side) { return start + i < k && edge + side < n ? b(start + i, edge + side) : 0; });
        __syncthreads();
        if (row < m && column < n) {
#pragma unroll
          for (int i = 0; i < DEPTH; i++) {
            Pack<T, PART> left = lefts[i][y], right = rights[i][x];
#pragma unroll
            for (int j = 0; j < PART * PART; j++) {
              T& sum = sums[j / PART][j % PART];
              sum = multiply_add(left[j / PART], right[j % PART], sum);
            }
          }
        }
        __syncthreads();
      }
#pragma unroll
      for (int j = 0; j < PART * PART; j++) {
        i64 r = row + j / PART, c = column + j % PART;
        if (r < m && c < n) out[(batch * m + r) * n + c] = operands.finish(sums[j / PART][j % PART], batch, r);
      }
    }
  }
};
