// A libcublas with the strided batched products only: column-major, queued, and checked like a kernel.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "context.h"
#include "memory.h"

using namespace emulator;

namespace {

// The values of cublasStatus_t and cublasOperation_t.
enum Status { SUCCESS = 0, NOT_INITIALIZED = 1, INVALID_VALUE = 7, EXECUTION_FAILED = 13, NOT_SUPPORTED = 15 };
enum Operation { PLAIN = 0, TRANSPOSE = 1, CONJUGATE_TRANSPOSE = 2 };

// The values of cudaDataType, cublasComputeType_t and cublasGemmAlgo_t.
enum { R_32F = 0, R_16F = 2, R_16BF = 14, COMPUTE_32F = 68, ANY_ALGORITHM = -1 };

struct Half {
  _Float16 value;
  operator float() const { return value; }
};

struct Brain {
  uint16_t bits;
  operator float() const {
    uint32_t wide = uint32_t(bits) << 16;
    float value;
    std::memcpy(&value, &wide, sizeof value);
    return value;
  }
};

struct Handle {
  Device* device;
  Stream* stream;
};

auto& handles = *new std::unordered_set<const Handle*>;

// A batch of matrices as they are stored.
template <class T>
struct Matrices {
  T* start;
  long long rows, columns, leading, stride;

  T* column(long long batch, long long index) const { return start + batch * stride + index * leading; }
  bool has_valid_leading() const { return leading >= std::max(1LL, rows); }

  const Fault* touch(int device, long long batch, Access access) const {
    if (reinterpret_cast<uintptr_t>(start) % sizeof(T)) return &MISALIGNED;
    for (long long index = 0; index < columns; ++index) {
      auto address = reinterpret_cast<uintptr_t>(column(batch, index));
      if (const Fault* fault = memory::touch(device, address, rows * sizeof(T), access)) return fault;
    }
    return nullptr;
  }
};

// C = alpha op(A) op(B) + beta C, where A and B are stored as `S`.
template <class T, class S>
struct Product {
  bool transpose_a, transpose_b;
  long long depth;
  T alpha, beta;
  Matrices<const S> a, b;
  Matrices<T> c;

  bool reads_operands() const { return alpha != 0 && depth > 0; }

  // Each product counts as a block in which one thread reads and another writes, so that an output
  // which overlaps an operand or another output is a race.
  const Fault* check(int device, long long batch) const {
    const Fault* fault = nullptr;
    timeline.start_block();
    timeline.thread = 0;
    if (reads_operands()) fault = a.touch(device, batch, Access::READ);
    if (reads_operands() && !fault) fault = b.touch(device, batch, Access::READ);
    timeline.thread = 1;
    if (beta != 0 && !fault) fault = c.touch(device, batch, Access::READ);
    return fault ? fault : c.touch(device, batch, Access::WRITE);
  }

  void compute(long long batch) const {
    std::vector<T> sums(c.rows);
    long long row_step = transpose_a ? a.leading : 1;
    for (long long j = 0; j < c.columns; ++j) {
      std::fill(sums.begin(), sums.end(), 0);
      for (long long k = 0; reads_operands() && k < depth; ++k) {
        T factor = transpose_b ? b.column(batch, k)[j] : b.column(batch, j)[k];
        const S* column = transpose_a ? a.column(batch, 0) + k : a.column(batch, k);
        for (long long i = 0; i < c.rows; ++i) sums[i] += column[i * row_step] * factor;
      }
      T* output = c.column(batch, j);
      for (long long i = 0; i < c.rows; ++i) {
        output[i] = beta == 0 ? alpha * sums[i] : alpha * sums[i] + beta * output[i];
      }
    }
  }
};

Status refuse(const char* name, Status status, const char* mistake) {
  report(name, mistake);
  return status;
}

Status check_handle(const char* name, const Call& call, const Handle* handle) {
  if (!handles.count(handle)) return refuse(name, NOT_INITIALIZED, "not a handle");
  if (call.error) return EXECUTION_FAILED;
  if (handle->device != call.device) return refuse(name, EXECUTION_FAILED, "not the current device's handle");
  return SUCCESS;
}

template <class T, class S>
Status multiply(const char* name, Handle* handle, int operation_a, int operation_b, int m, int n, int k, const T* alpha,
                const S* a, int lda, long long stride_a, const S* b, int ldb, long long stride_b, const T* beta, T* c,
                int ldc, long long stride_c, int batches) {
  Call call(name);
  if (Status status = check_handle(name, call, handle)) return status;
  for (int operation : {operation_a, operation_b}) {
    if (operation < PLAIN || operation > CONJUGATE_TRANSPOSE) return refuse(name, INVALID_VALUE, "unknown operation");
  }
  if (m < 0 || n < 0 || k < 0 || batches < 0) return refuse(name, INVALID_VALUE, "negative size");
  for (const T* scalar : {alpha, beta}) {
    if (!scalar || memory::page_at(reinterpret_cast<uintptr_t>(scalar))) {
      return refuse(name, INVALID_VALUE, "alpha and beta must be in host memory");
    }
  }
  bool transpose_a = operation_a != PLAIN, transpose_b = operation_b != PLAIN;
  Product<T, S> product{transpose_a,
                        transpose_b,
                        k,
                        *alpha,
                        *beta,
                        {a, transpose_a ? k : m, transpose_a ? m : k, lda, stride_a},
                        {b, transpose_b ? n : k, transpose_b ? k : n, ldb, stride_b},
                        {c, m, n, ldc, stride_c}};
  if (!product.a.has_valid_leading() || !product.b.has_valid_leading() || !product.c.has_valid_leading()) {
    return refuse(name, INVALID_VALUE, "leading dimension too small");
  }
  if (m == 0 || n == 0 || batches == 0) return SUCCESS;
  handle->stream->submit([=, device = call.device->ordinal] {
    for (int batch = 0; batch < batches; ++batch) {
      if (const Fault* fault = product.check(device, batch)) return report(name, *fault);
      product.compute(batch);
    }
    return CUDA_SUCCESS;
  });
  return SUCCESS;
}

}  // namespace

extern "C" {

int cublasCreate_v2(void** result) {
  Call call(__func__);
  if (call.error || std::getenv("TENURE_EMULATOR_FAIL_CUBLAS")) return NOT_INITIALIZED;
  auto handle = new Handle{call.device, call.device->stream(nullptr)};
  handles.insert(handle);
  ++call.device->other_handles;
  *result = handle;
  return SUCCESS;
}

int cublasDestroy_v2(void* opaque) {
  Call call(__func__);
  auto handle = static_cast<Handle*>(opaque);
  if (Status status = check_handle(__func__, call, handle)) return status;
  handles.erase(handle);
  --call.device->other_handles;
  delete handle;
  return SUCCESS;
}

int cublasSetStream_v2(void* opaque, CUstream stream) {
  Call call(__func__);
  auto handle = static_cast<Handle*>(opaque);
  if (Status status = check_handle(__func__, call, handle)) return status;
  if (!call.device->stream(stream)) return refuse(__func__, INVALID_VALUE, "not the current device's stream");
  handle->stream = call.device->stream(stream);
  return SUCCESS;
}

#define GEMM(name, T)                                                                                                \
  int name(void* handle, int operation_a, int operation_b, int m, int n, int k, const T* alpha, const T* a, int lda, \
           long long stride_a, const T* b, int ldb, long long stride_b, const T* beta, T* c, int ldc,                \
           long long stride_c, int batches) {                                                                        \
    return multiply(#name, static_cast<Handle*>(handle), operation_a, operation_b, m, n, k, alpha, a, lda, stride_a, \
                    b, ldb, stride_b, beta, c, ldc, stride_c, batches);                                              \
  }
GEMM(cublasSgemmStridedBatched, float)
GEMM(cublasDgemmStridedBatched, double)

int cublasGemmStridedBatchedEx(void* opaque, int operation_a, int operation_b, int m, int n, int k, const float* alpha,
                               const void* a, int type_a, int lda, long long stride_a, const void* b, int type_b,
                               int ldb, long long stride_b, const float* beta, float* c, int type_c, int ldc,
                               long long stride_c, int batches, int compute_type, int algorithm) {
  const char* name = __func__;
  if (type_a != type_b || (type_a != R_16F && type_a != R_16BF) || type_c != R_32F || compute_type != COMPUTE_32F ||
      algorithm != ANY_ALGORITHM) {
    return refuse(name, NOT_SUPPORTED, "only 16-bit operands with sums in float32 are emulated");
  }
  auto as = [&](auto element) {
    using S = decltype(element);
    return multiply(name, static_cast<Handle*>(opaque), operation_a, operation_b, m, n, k, alpha,
                    static_cast<const S*>(a), lda, stride_a, static_cast<const S*>(b), ldb, stride_b, beta, c, ldc,
                    stride_c, batches);
  };
  return type_a == R_16F ? as(Half{}) : as(Brain{});
}

}  // extern "C"
