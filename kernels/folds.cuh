// Associative ways to combine elements. Each turns an element and its position into a State, combines
// states, and makes a Result of the last and of a divisor, which is 1 for all but a mean.

#include "arithmetic.cuh"
#include "grid.cuh"

template <class T> struct OfValues {
  using State = T;
  using Result = T;

  static __forceinline__ T state(T x, i64) { return x; }
  static __forceinline__ T result(T x, i64) { return x; }
};

template <class T> struct Sum : OfValues<T> {
  static __forceinline__ T identity() { return 0; }
  static __forceinline__ T combine(T a, T b) { return op::Add(a, b); }
};

template <class T> struct Product : OfValues<T> {
  static __forceinline__ T identity() { return 1; }
  static __forceinline__ T combine(T a, T b) { return op::Multiply(a, b); }
};

template <class T> struct Max : OfValues<T> {
  static __forceinline__ T identity() { return lowest<T>(); }
  static __forceinline__ T combine(T a, T b) { return op::Maximum(a, b); }
};

template <class T> struct Min : OfValues<T> {
  static __forceinline__ T identity() { return highest<T>(); }
  static __forceinline__ T combine(T a, T b) { return op::Minimum(a, b); }
};

template <class T> struct TwoSums {
  T plain, shrunk;
};

template <class T> __forceinline__ TwoSums<T> exchange(TwoSums<T> x, int lanes) {
  return {exchange(x.plain, lanes), exchange(x.shrunk, lanes)};
}

// A sum of floats, beside one of much smaller terms that stands in if it overflows.
template <class T> struct WideSum {
  using State = TwoSums<T>;
  using Result = T;

  static __forceinline__ State identity() { return {0, 0}; }
  static __forceinline__ State state(T x, i64) { return {x, x * T(0x1p-64)}; }
  static __forceinline__ State state(State partial, i64) { return partial; }
  static __forceinline__ State combine(State a, State b) { return {a.plain + b.plain, a.shrunk + b.shrunk}; }

  static __forceinline__ T result(State x, i64 divisor) {
    return fabs(x.plain) < highest<T>() ? x.plain / T(divisor) : x.shrunk / T(divisor) * T(0x1p64);
  }
};

// The number factor * 2^(600 * steps). Any two factors have a normal product.
template <class T> struct Stepped {
  T factor;
  i64 steps;
};

template <class T> __forceinline__ Stepped<T> exchange(Stepped<T> x, int lanes) {
  return {exchange(x.factor, lanes), exchange(x.steps, lanes)};
}

// A product of floats that cannot leave the range on the way.
template <class T> struct WideProduct {
  using State = Stepped<f64>;
  using Result = T;

  static __forceinline__ State stepped(f64 factor, i64 steps) {
    if (fabs(factor) > 0x1p400) return {factor * 0x1p-600, steps + 1};
    if (fabs(factor) < 0x1p-400) return {factor * 0x1p600, steps - 1};
    return {factor, steps};
  }

  static __forceinline__ State identity() { return {1, 0}; }
  static __forceinline__ State state(T x, i64) { return stepped(x, 0); }
  static __forceinline__ State state(State partial, i64) { return partial; }
  static __forceinline__ State combine(State a, State b) { return stepped(a.factor * b.factor, a.steps + b.steps); }

  // Three steps take any factor out of range.
  static __forceinline__ T result(State x, i64) {
    for (int n = 0; n < 3; n++) x.factor *= x.steps > n ? 0x1p600 : x.steps < -n ? 0x1p-600 : 1;
    return T(x.factor);
  }
};

template <class T> struct Located {
  T value;
  i64 position;
};

template <class T> __forceinline__ Located<T> exchange(Located<T> x, int lanes) {
  return {exchange(x.value, lanes), exchange(x.position, lanes)};
}

// The position of the first NaN, or else of the first element that Extreme picks.
template <class Extreme> struct Where {
  using T = typename Extreme::State;
  using State = Located<T>;
  using Result = i64;

  static __forceinline__ State identity() { return {Extreme::identity(), highest<i64>()}; }
  static __forceinline__ State state(T x, i64 position) { return {x, position}; }
  static __forceinline__ State state(State partial, i64) { return partial; }
  static __forceinline__ i64 result(State x, i64) { return x.position; }

  static __forceinline__ State combine(State a, State b) {
    T best = Extreme::combine(a.value, b.value);
    bool a_wins = a.value == best || a.value != a.value, b_wins = b.value == best || b.value != b.value;
    return a_wins && (!b_wins || a.position < b.position) ? a : b;
  }
};

template <class Fold> __forceinline__ typename Fold::State fold(Team team, typename Fold::State state) {
  return team.fold(state, [](auto a, auto b) { return Fold::combine(a, b); });
}
