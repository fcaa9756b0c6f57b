// CUDA's maths functions and conversions. Floats are computed in double, and doubles by the host's libm.
#include <cmath>
#include <cstdint>

#include "device.h"

namespace device {

#define DEFINE(name)                                   \
  float name(float x) { return std::name(double{x}); } \
  float name##f(float x) { return name(x); }           \
  double name(double x) { return std::name(x); }
EMULATOR_UNARY_MATHS(DEFINE)
#undef DEFINE

#define DEFINE(name)                                                       \
  float name(float x, float y) { return std::name(double{x}, double{y}); } \
  float name##f(float x, float y) { return name(x, y); }                   \
  double name(double x, double y) { return std::name(x, y); }
EMULATOR_BINARY_MATHS(DEFINE)
#undef DEFINE

#define DEFINE(name)                                       \
  float name(float x, float y) { return std::name(x, y); } \
  float name##f(float x, float y) { return name(x, y); }   \
  double name(double x, double y) { return std::name(x, y); }
EMULATOR_EXACT_BINARY_MATHS(DEFINE)
#undef DEFINE

#define DEFINE(T)                           \
  T min(T x, T y) { return x < y ? x : y; } \
  T max(T x, T y) { return x < y ? y : x; }
EMULATOR_INTEGERS(DEFINE)
#undef DEFINE

double normcdf(double x) { return std::erfc(-x / std::sqrt(2.0L)) / 2; }
float normcdf(float x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }
float normcdff(float x) { return normcdf(x); }
double rsqrt(double x) { return 1 / std::sqrt(static_cast<long double>(x)); }
float rsqrt(float x) { return 1 / std::sqrt(double{x}); }
float rsqrtf(float x) { return rsqrt(x); }
double fma(double x, double y, double z) { return std::fma(x, y, z); }
float fma(float x, float y, float z) { return std::fma(x, y, z); }
float fmaf(float x, float y, float z) { return std::fma(x, y, z); }

unsigned __umulhi(unsigned x, unsigned y) { return uint64_t{x} * y >> 32; }
unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<unsigned __int128>(x) * y >> 64;
}
unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }

float half_to_float(unsigned short bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  if (exponent == 31 && fraction) return __uint_as_float(0x7fffffff);
  float magnitude = exponent == 31  ? INFINITY
                    : exponent == 0 ? std::ldexp(fraction, -24)
                                    : std::ldexp(1024 + fraction, exponent - 25);
  return bits & 0x8000 ? -magnitude : magnitude;
}

unsigned short float_to_half(float x) {
  if (std::isnan(x)) return 0x7fff;  // The GPU's one NaN: sign and payload are lost.
  int sign = std::signbit(x) ? 0x8000 : 0;
  float magnitude = std::fabs(x);
  if (magnitude >= 65520) return sign | 0x7c00;
  int exponent = magnitude < 0x1p-14f ? -14 : std::ilogb(magnitude);
  // The leading one adds one to the exponent's field, as does a carry out of the fraction.
  int significand = std::rint(std::ldexp(magnitude, 10 - exponent));
  return sign | (((exponent + 14) << 10) + significand);
}

}  // namespace device
