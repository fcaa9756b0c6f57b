// Softmax and normalisation, which pass over each contiguous row several times but read it once.

#include "folds.cuh"
#include "view.cuh"

// One team's row. Each thread holds HELD packs of it in registers, and reads the rest in each pass.
template <class T, int LANES, int HELD> struct Row {
  T* x;
  i64 len;
  Team team;
  Pack<T, LANES> held[HELD];

  __forceinline__ Row(T* x, i64 len, Team team) : x(x), len(len), team(team) {
#pragma unroll
    for (int n = 0; n < HELD; n++) {
      if (position(n) < len) held[n] = pack_at<LANES>(x + position(n));
    }
  }

  __forceinline__ i64 position(int pack) const { return (pack * team.width + team.lane) * LANES; }

  // Calls `visit` with this thread's packs, their positions, and whether a change to each will last.
  template <class F> __forceinline__ void each(F visit) {
#pragma unroll
    for (int n = 0; n < HELD; n++) {
      if (position(n) < len) visit(held[n], position(n), true);
    }
    for (i64 i = position(HELD); i < len; i += team.width * LANES) {
      Pack<T, LANES> values = pack_at<LANES>(x + i);
      visit(values, i, false);
    }
  }

  // Folds the `term` of every element of the row. That may change the element.
  template <class Fold, class F> __forceinline__ T total(F term) {
    T state = Fold::identity();
    each([&](Pack<T, LANES>& values, i64, bool) {
      T part = term(values[0]);
#pragma unroll
      for (int n = 1; n < LANES; n++) part = Fold::combine(part, term(values[n]));
      state = Fold::combine(state, part);
    });
    return fold<Fold>(team, state);
  }
};

template <class T, int LANES, int HELD> struct Rows {
  T* x;
  T* out;
  i64 count, len, width;

  // Calls `visit` with each row, and where its result goes.
  template <class F> __forceinline__ void each(F visit) const {
    for_each_team(count, width, [&](i64 number, Team team) {
      i64 first = lesser(number, count) * len;
      Row<T, LANES, HELD> row(x + first, number < count ? len : 0, team);
      visit(row, out + first);
    });
  }
};

enum class Form {
  Plain,
  Log,
};

// Kernel: softmax
template <class T, int LANES, int HELD, Form FORM> struct Softmax {
  Rows<T, LANES, HELD> rows;

  __forceinline__ void run() const {
    rows.each([&](Row<T, LANES, HELD>& row, T* out) {
      T most = row.template total<Max<T>>([](T x) { return x; });
      T sum = row.template total<Sum<T>>([&](T& x) {
        T term = exp(x - most);
        if (FORM != Form::Log) x = term;
        return term;
      });
      T scale = FORM == Form::Log ? log(sum) : 1 / sum;
      row.each([&](Pack<T, LANES> values, i64 i, bool is_held) {
#pragma unroll
        for (int n = 0; n < LANES; n++) {
          if (FORM == Form::Log) values[n] = (values[n] - most) - scale;
          else values[n] = (is_held ? values[n] : exp(values[n] - most)) * scale;
        }
        pack_at<LANES>(out + i) = values;
      });
    });
  }
};

// Kernel: normalize
template <class T, int LANES, int HELD> struct Normalize {
  Rows<T, LANES, HELD> rows;
  // Either may be null.
  T* weight;
  T* bias;
  u64 center;
  f64 eps;

  __forceinline__ void run() const {
    rows.each([&](Row<T, LANES, HELD>& row, T* out) {
      // A row whose squares may be out of range is multiplied by a power of two, as on the CPU.
      constexpr bool WIDE = sizeof(T) == 8;
      T largest = op::Maximum(row.template total<Max<T>>([](T x) { return fabs(x); }), sqrt(T(eps)));
      T scale = 1, scaled_eps = T(eps);
      if (largest > T(WIDE ? 0x1p400 : 0x1p44)) scale = T(WIDE ? 0x1p-600 : 0x1p-80);
      if (largest < T(WIDE ? 0x1p-400 : 0x1p-36)) scale = T(WIDE ? 0x1p600 : 0x1p84);
      // However small it becomes, it must keep a constant row from dividing zero by zero.
      if (scale != 1 && eps > 0) scaled_eps = op::Maximum(T(eps * scale * scale), from_bits<T>(1));

      auto mean = [&](auto term) {
        return row.template total<Sum<T>>([&](T x) { return term(x * scale); }) / T(rows.len);
      };
      // The mean is in two parts, or its rounding would swamp a spread that is small beside it.
      T high = center ? mean([](T x) { return x; }) : 0;
      T low = center ? mean([&](T x) { return x - high; }) : 0;
      T square = mean([&](T x) { return (x - high) * (x - high); });
      T factor = 1 / sqrt(op::Maximum<T>(square - low * low, 0) + scaled_eps);
      row.each([&](Pack<T, LANES> values, i64 i, bool) {
        Pack<T, LANES> weights, biases;
        if (weight) weights = pack_at<LANES>(weight + i);
        if (bias) biases = pack_at<LANES>(bias + i);
#pragma unroll
        for (int n = 0; n < LANES; n++) {
          values[n] = ((values[n] * scale - high) - low) * factor;
          if (weight) values[n] *= weights[n];
          if (bias) values[n] += biases[n];
        }
        pack_at<LANES>(out + i) = values;
      });
    });
  }
};
