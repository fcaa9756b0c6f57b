// The part of CUDA C++ that kernels may use. g++ reads this before every kernel, so it includes nothing
// and only declares. The definitions are in the driver, where the caller's address gives a source line.
#pragma once

// clang-format off
#define EMULATOR_UNARY_MATHS(X)                                                                          \
  X(fabs) X(floor) X(ceil) X(trunc) X(rint) X(round) X(sqrt) X(cbrt) X(exp) X(exp2) X(expm1) X(log)      \
  X(log1p) X(log2) X(log10) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh)         \
  X(asinh) X(acosh) X(atanh) X(erf) X(erfc)
// clang-format on
#define EMULATOR_BINARY_MATHS(X) X(atan2) X(hypot) X(pow) X(fmod) X(fmin) X(fmax)
#define EMULATOR_EXACT_BINARY_MATHS(X) X(copysign) X(nextafter)
#define EMULATOR_INTEGERS(X) X(int) X(unsigned) X(long) X(unsigned long) X(long long) X(unsigned long long)

namespace device {

struct Index {
  unsigned x, y, z;
};

// Constant to a kernel, so that reading them calls no hook.
#ifdef EMULATOR_KERNEL
extern const Index threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = 32;
#else
extern Index threadIdx, blockIdx, blockDim, gridDim;
#endif

void __syncthreads(int line = __builtin_LINE());

#define DECLARE(T)                                                       \
  T __shfl_sync(unsigned mask, T value, int lane, int width = 32);       \
  T __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32);   \
  T __shfl_up_sync(unsigned mask, T value, unsigned by, int width = 32); \
  T __shfl_down_sync(unsigned mask, T value, unsigned by, int width = 32);
EMULATOR_INTEGERS(DECLARE)
DECLARE(float)
DECLARE(double)
#undef DECLARE

unsigned long long atomicAdd(unsigned long long* target, unsigned long long value);
unsigned long long atomicMin(unsigned long long* target, unsigned long long value);
unsigned atomicAdd(unsigned* target, unsigned value);

#define DECLARE(name)                \
  float name(float), name##f(float); \
  double name(double);
EMULATOR_UNARY_MATHS(DECLARE)
DECLARE(normcdf)
DECLARE(rsqrt)
#undef DECLARE
#define DECLARE(name)                              \
  float name(float, float), name##f(float, float); \
  double name(double, double);
EMULATOR_BINARY_MATHS(DECLARE)
EMULATOR_EXACT_BINARY_MATHS(DECLARE)
#undef DECLARE
#define DECLARE(T) T min(T, T), max(T, T);
EMULATOR_INTEGERS(DECLARE)
#undef DECLARE
float fma(float, float, float), fmaf(float, float, float);
double fma(double, double, double);

unsigned __umulhi(unsigned, unsigned);
unsigned long long __umul64hi(unsigned long long, unsigned long long);
unsigned __float_as_uint(float);
float __uint_as_float(unsigned);
int __float_as_int(float);
float __int_as_float(int);
long long __double_as_longlong(double);
double __longlong_as_double(long long);

// On a GPU these two are inline PTX in the kernels' own source.
float half_to_float(unsigned short bits);
unsigned short float_to_half(float x);

}  // namespace device

#ifdef EMULATOR_KERNEL
using namespace device;

// g++ calls no hook when a struct in memory is a call's argument or result, so no call may remain.
#define __global__ __attribute__((flatten))
#define __noinline__
#define __device__
#define __host__
#define __grid_constant__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// g++ refuses the keyword after `static`, where `__shared__ alignas(16)` puts it.
#define alignas(bytes) __attribute__((aligned(bytes)))
// Blocks run one at a time. No shared array is this large, so a gap follows each.
#define __shared__ static __attribute__((aligned(65536)))

// Only ever asked for its type: that of a kernel's parameter.
template <class T> T emulator_parameter(void (*)(T));
template <class T> T emulator_parameter(void (*)(const T&));
#endif
