// Sliding windows over the last two axes of contiguous arrays: convolution, pooling and their gradients.

#include "folds.cuh"
#include "product.cuh"

// As in rust/ir/src/window.rs.
struct Window {
  i64 input, stride, padding, dilation;
  Divisor taps, output;

  __forceinline__ i64 position(i64 n, i64 tap) const { return n * stride + tap * dilation - padding; }
  __forceinline__ bool is_inside(i64 position) const { return u64(position) < u64(input); }

  // How many taps of the nth window lie before `edge`.
  __forceinline__ i64 taps_before(i64 n, i64 edge) const {
    i64 distance = edge - position(n, 0);
    return distance <= 0 ? 0 : lesser((distance - 1) / dilation + 1, taps.value);
  }

  // The size of the nth window, which has no dilation.
  __forceinline__ i64 size(i64 n, bool count_padding) const {
    i64 margin = count_padding ? padding : 0;
    return lesser(position(n, taps.value), input + margin) - greater(position(n, 0), -margin);
  }

  // The first of the windows that span `at`, and the one after the last.
  __forceinline__ i64 first_over(i64 at) const {
    i64 distance = at - position(0, taps.value - 1);
    return distance <= 0 ? 0 : (distance - 1) / stride + 1;
  }
  __forceinline__ i64 end_over(i64 at) const { return lesser((at + padding) / stride + 1, output.value); }

  // The window whose `tap` lies at `position`, or -1.
  __forceinline__ i64 reaching(i64 position, i64 tap) const {
    i64 start = position + padding - tap * dilation;
    return start >= 0 && start % stride == 0 && start / stride < output.value ? start / stride : -1;
  }
};

// Planes as a matrix, with a row for each tap of each plane and a column for each window.
template <class T> struct Unfolded {
  const T* planes;
  Window down, across;
  T outside;

  __forceinline__ T operator()(i64 row, i64 column) const {
    i64 x = across.position(across.output.split(column), across.taps.split(row));
    i64 y = down.position(column, down.taps.split(row));
    return down.is_inside(y) && across.is_inside(x) ? planes[(row * down.input + y) * across.input + x] : outside;
  }

  __forceinline__ bool lies_in_rows() const { return true; }
};

// The operands of a product for each group of each image.
template <class T> struct Convolution {
  const T* x;
  const T* weight;
  // It may be null.
  const T* bias;
  Window down, across;
  // The last two count one group's.
  i64 groups, filters, channels;

  __forceinline__ Matrix<T> left(i64 batch) const {
    i64 len = channels * down.taps.value * across.taps.value;
    return {weight + batch % groups * filters * len, len, 1};
  }

  __forceinline__ Unfolded<T> right(i64 batch) const {
    return {x + batch * channels * down.input * across.input, down, across, 0};
  }

  __forceinline__ T finish(T sum, i64 batch, i64 filter) const {
    return bias ? sum + bias[batch % groups * filters + filter] : sum;
  }
};

template <class T> struct Planes {
  const T* x;
  T* out;
  i64 size;
  Window down, across;
};

// Kernel: unfold
template <class T> struct Unfold {
  Planes<T> p;
  f64 outside;

  __forceinline__ void run() const {
    Unfolded<T> matrix{p.x, p.down, p.across, T(outside)};
    i64 windows = p.down.output.value * p.across.output.value;
    for_each(p.size, [&](i64 i) { p.out[i] = matrix(i / windows, i % windows); });
  }
};

// The adjoint of Unfold. Each element gathers its own terms, so no two threads add to one.
// Kernel: fold_windows
template <class T> struct FoldWindows {
  Planes<T> p;

  __forceinline__ void run() const {
    for_each(p.size, [&](i64 i) {
      i64 x = i % p.across.input, y = i / p.across.input % p.down.input, plane = i / p.across.input / p.down.input;
      T sum = 0;
      for (i64 y_tap = 0; y_tap < p.down.taps.value; y_tap++) {
        i64 row = p.down.reaching(y, y_tap);
        for (i64 x_tap = 0; row >= 0 && x_tap < p.across.taps.value; x_tap++) {
          i64 column = p.across.reaching(x, x_tap);
          i64 tap = (plane * p.down.taps.value + y_tap) * p.across.taps.value + x_tap;
          if (column >= 0) sum += p.x[(tap * p.down.output.value + row) * p.across.output.value + column];
        }
      }
      p.out[i] = sum;
    });
  }
};

// The gradient of a max pooling. Each element gathers from the windows whose first greatest it is.
// Kernel: unpool
template <class T> struct Unpool {
  Planes<T> p;
  const T* g;

  // Where the first greatest element of a window lies in its image, or the first NaN.
  __forceinline__ i64 winner(const T* image, i64 row, i64 column) const {
    i64 place = -1;
    T best = 0;
    for (i64 y_tap = p.down.taps_before(row, 0); y_tap < p.down.taps_before(row, p.down.input); y_tap++) {
      i64 end = p.across.taps_before(column, p.across.input);
      for (i64 x_tap = p.across.taps_before(column, 0); x_tap < end; x_tap++) {
        i64 at = p.down.position(row, y_tap) * p.across.input + p.across.position(column, x_tap);
        if (place < 0 || (best == best && !(image[at] <= best))) place = at, best = image[at];
      }
    }
    return place;
  }

  __forceinline__ void run() const {
    i64 area = p.down.input * p.across.input;
    for_each(p.size, [&](i64 i) {
      i64 plane = i / area, at = i % area;
      T sum = 0;
      i64 y = at / p.across.input, x = at % p.across.input;
      for (i64 row = p.down.first_over(y); row < p.down.end_over(y); row++) {
        for (i64 column = p.across.first_over(x); column < p.across.end_over(x); column++) {
          if (winner(p.x + plane * area, row, column) == at) {
            sum += g[(plane * p.down.output.value + row) * p.across.output.value + column];
          }
        }
      }
      p.out[i] = sum;
    });
  }
};

// A Sum is divided by its window's size.
// Kernel: pool
template <class Fold, class T = typename Fold::State> struct Pool {
  Planes<T> p;
  u64 count_padding;

  __forceinline__ void run() const {
    for_each(p.size, [&](i64 i) {
      i64 plane = i, x = p.across.output.split(plane), y = p.down.output.split(plane);
      i64 top = p.down.taps_before(y, 0), bottom = p.down.taps_before(y, p.down.input);
      i64 end = p.across.taps_before(x, p.across.input);
      auto fold_window = [&](auto term) {
        T total = Fold::identity();
        for (i64 x_tap = p.across.taps_before(x, 0); x_tap < end; x_tap++) {
          T column = Fold::identity();
          for (i64 y_tap = top; y_tap < bottom; y_tap++) {
            i64 line = plane * p.down.input + p.down.position(y, y_tap);
            column = Fold::combine(column, term(p.x[line * p.across.input + p.across.position(x, x_tap)]));
          }
          total = Fold::combine(total, column);
        }
        return total;
      };
      T total = fold_window([](T value) { return value; });
      if constexpr (same<Fold, Sum<T>>) {
        T size = T(p.down.size(y, count_padding)) * T(p.across.size(x, count_padding));
        // A sum may overflow where its mean does not.
        if (fabs(total) < highest<T>()) total /= size;
        else total = fold_window([](T value) { return value * T(0x1p-64); }) / size * T(0x1p64);
      }
      p.out[i] = total;
    });
  }
};
