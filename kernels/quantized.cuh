// Matrices in GGUF's quantised blocks, which are read one weight at a time.

#include "product.cuh"

// In the order of `Quantization` in Rust.
enum class Format { Q8_0, Q4_0, Q4_1, Q5_0, Q5_1, Q4_K, Q5_K, Q6_K };

// Blocks that follow each other, of so many weights and bytes.
template <Format F, int WEIGHTS, int BYTES> struct Blocks {
  const u8* first;

  // A block may start at any address.
  static __forceinline__ f32 half_at(const u8* at) { return half_to_float(u16(at[0] | at[1] << 8)); }

  __forceinline__ f32 operator[](i64 index) const {
    const u8* block = first + u64(index) / WEIGHTS * BYTES;
    int i = int(u64(index) % WEIGHTS);
    if constexpr (F == Format::Q8_0) {
      return half_at(block) * f32(i8(block[2 + i]));
    } else if constexpr (F == Format::Q6_K) {
      int low = block[i / 128 * 64 + i % 64] >> (i / 64 % 2 * 4) & 15;
      int high = block[128 + i / 128 * 32 + i % 32] >> (i / 32 % 4 * 2) & 3;
      return half_at(block + 208) * f32(i8(block[192 + i / 16])) * f32((low | high << 4) - 32);
    } else if constexpr (WEIGHTS == 256) {
      int group = i / 32;
      int number = block[BYTES - 128 + group / 2 * 32 + i % 32] >> (group % 2 * 4) & 15;
      if constexpr (F == Format::Q5_K) number |= (block[16 + i % 32] >> group & 1) << 4;
      auto multiple = [&](int side) {
        int early = block[4 + 4 * side + group % 4];
        return f32(group < 4 ? early & 63 : (block[8 + group] >> (4 * side) & 15) | early >> 6 << 4);
      };
      return half_at(block) * multiple(0) * f32(number) - half_at(block + 2) * multiple(1);
    } else {
      constexpr bool HAS_FIFTHS = F == Format::Q5_0 || F == Format::Q5_1;
      int number = block[BYTES - 16 + i % 16] >> (i / 16 * 4) & 15;
      if constexpr (HAS_FIFTHS) number |= (block[BYTES - 20 + i / 8] >> (i % 8) & 1) << 4;
      if constexpr (F == Format::Q4_1 || F == Format::Q5_1) return half_at(block) * f32(number) + half_at(block + 2);
      else return half_at(block) * f32(number - (HAS_FIFTHS ? 16 : 8));
    }
  }
};

// Kernel: dequantize
template <class B> struct Dequantize {
  B blocks;
  i64 count;
  f32* out;

  __forceinline__ void run() const {
    for_each(count, [&](i64 index) { out[index] = blocks[index]; });
  }
};

// Dense rows of inputs, and the transpose of a quantised matrix, as the operands of a product.
template <class B> struct QuantizedOperands {
  const f32* x;
  B blocks;
  i64 depth;

  struct Transposed {
    B blocks;
    i64 depth;

    __forceinline__ f32 operator()(i64 row, i64 column) const { return blocks[column * depth + row]; }
    __forceinline__ bool lies_in_rows() const { return false; }
  };

  __forceinline__ Matrix<f32> left(i64) const { return {x, depth, 1}; }
  __forceinline__ Transposed right(i64) const { return {blocks, depth}; }
  __forceinline__ f32 finish(f32 sum, i64, i64) const { return sum; }
};

// A warp for each result, for a few rows of inputs. Its fields are those of `TiledProduct`.
// Kernel: warp_product
template <class T, class Operands> struct WarpProduct {
  Operands operands;
  i64 batches, m, n, k;
  T* out;

  __forceinline__ void run() const {
    for_each_team(m * n, WARP, [&](i64 index, Team team) {
      // Neighbouring warps share a row of weights.
      i64 row = index % m, column = index / m;
      auto a = operands.left(0);
      auto b = operands.right(0);
      T sum = 0;
      for (i64 i = team.lane; column < n && i < k; i += WARP) sum = multiply_add(a(row, i), b(i, column), sum);
      sum = team.fold(sum, [](T x, T y) { return x + y; });
      if (column < n && team.lane == 0) out[row * n + column] = sum;
    });
  }
};
