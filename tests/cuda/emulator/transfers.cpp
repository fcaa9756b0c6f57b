// The driver's calls for allocating device and pinned memory, and for copying between them.
#include <cstring>
#include <map>
#include <memory>
#include <string_view>

#include "context.h"
#include "memory.h"

using namespace emulator;

namespace {

// With unified addressing, pinned memory serves every device.
struct Pinned {
  size_t bytes;
  bool freed = false;
  int queued_downloads = 0;
};

auto& pinned_blocks = *new std::map<uintptr_t, std::shared_ptr<Pinned>>;

std::shared_ptr<Pinned> find_pinned(const void* host, size_t bytes) {
  auto address = reinterpret_cast<uintptr_t>(host);
  auto after = pinned_blocks.upper_bound(address);
  if (after == pinned_blocks.begin()) return nullptr;
  const auto& [start, block] = *std::prev(after);
  return bytes <= block->bytes && address - start <= block->bytes - bytes ? block : nullptr;
}

size_t checksum(const void* host, size_t bytes) {
  return std::hash<std::string_view>()({static_cast<const char*>(host), bytes});
}

// Queues `move`, which reads or writes a range of device memory. The range is checked now, as the
// driver would, and again when its turn comes.
template <class Move>
CUresult submit(const Call& call, const char* name, CUstream handle, CUdeviceptr address, size_t bytes, Access access,
                Move move) {
  Stream* stream = call.device->stream(handle);
  if (!stream) return call.refuse_handle("stream");
  int device = call.device->ordinal;
  if (const Fault* fault = memory::check_bounds(device, address, bytes, access)) {
    return call.refuse(CUDA_ERROR_INVALID_VALUE, fault->kind);
  }
  stream->submit([=] {
    const Fault* fault = memory::touch(device, address, bytes, access);
    if (!fault) fault = move(reinterpret_cast<void*>(address));
    return fault ? report(name, *fault) : CUDA_SUCCESS;
  });
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  Call call(__func__);
  if (call.error) return call.error;
  if (!bytes) return call.refuse(CUDA_ERROR_INVALID_VALUE, "empty allocation");
  if (bytes > call.device->capacity - call.device->allocated) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = memory::allocate(call.device->ordinal, bytes);
  if (!*address) return CUDA_ERROR_OUT_OF_MEMORY;
  call.device->allocated += bytes;
  return CUDA_SUCCESS;
}

// A real driver may wait for queued work here, but does not promise to.
CUresult cuMemFree(CUdeviceptr address) {
  Call call(__func__);
  if (call.error || !address) return call.error;
  std::optional<size_t> bytes = memory::release(call.device->ordinal, address);
  if (!bytes) return call.refuse(CUDA_ERROR_INVALID_VALUE, "not a live allocation of the current device");
  call.device->allocated -= *bytes;
  call.device->recycle_if_idle();
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** host, size_t bytes, unsigned flags) {
  Call call(__func__);
  if (call.error) return call.error;
  if (flags & ~(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_WRITECOMBINED)) {
    return call.refuse(CUDA_ERROR_NOT_SUPPORTED, "mapped host memory is not emulated");
  }
  if (!bytes) return call.refuse(CUDA_ERROR_INVALID_VALUE, "empty allocation");
  if (posix_memalign(host, Page::SIZE, bytes)) return CUDA_ERROR_OUT_OF_MEMORY;
  pinned_blocks[reinterpret_cast<uintptr_t>(*host)] = std::make_shared<Pinned>(Pinned{bytes});
  ++call.device->other_handles;
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* host) {
  Call call(__func__);
  if (call.error) return call.error;
  auto found = pinned_blocks.find(reinterpret_cast<uintptr_t>(host));
  if (found == pinned_blocks.end()) return call.refuse(CUDA_ERROR_INVALID_VALUE, "not pinned memory");
  found->second->freed = true;
  pinned_blocks.erase(found);
  --call.device->other_handles;
  std::free(host);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr address, const void* host, size_t bytes, CUstream stream) {
  Call call(__func__);
  if (call.error || !bytes) return call.error;
  auto block = find_pinned(host, bytes);
  if (!block) return call.refuse(CUDA_ERROR_INVALID_VALUE, "not pinned memory");
  // A download that is ahead in the queue has the right to change the bytes.
  std::optional<size_t> expected;
  if (!block->queued_downloads) expected = checksum(host, bytes);
  return submit(call, __func__, stream, address, bytes, Access::WRITE, [=](void* target) -> const Fault* {
    if (block->freed) return &PINNED_FREED;
    if (expected && *expected != checksum(host, bytes)) return &PINNED_CHANGED;
    std::memcpy(target, host, bytes);
    return nullptr;
  });
}

CUresult cuMemcpyDtoHAsync(void* host, CUdeviceptr address, size_t bytes, CUstream stream) {
  Call call(__func__);
  if (call.error || !bytes) return call.error;
  auto block = find_pinned(host, bytes);
  if (!block) return call.refuse(CUDA_ERROR_INVALID_VALUE, "not pinned memory");
  auto download = [=](void* source) -> const Fault* {
    --block->queued_downloads;
    if (block->freed) return &PINNED_FREED;
    std::memcpy(host, source, bytes);
    return nullptr;
  };
  CUresult result = submit(call, __func__, stream, address, bytes, Access::READ, download);
  if (result == CUDA_SUCCESS) ++block->queued_downloads;
  return result;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr address, CUdeviceptr source, size_t bytes, CUstream stream) {
  Call call(__func__);
  if (call.error || !bytes) return call.error;
  int ordinal = call.device->ordinal;
  return submit(call, __func__, stream, address, bytes, Access::WRITE, [=](void* target) {
    const Fault* fault = memory::touch(ordinal, source, bytes, Access::READ);
    if (!fault) std::memcpy(target, reinterpret_cast<void*>(source), bytes);
    return fault;
  });
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream) {
  Call call(__func__);
  if (call.error || !bytes) return call.error;
  return submit(call, __func__, stream, address, bytes, Access::WRITE, [=](void* target) -> const Fault* {
    std::memset(target, value, bytes);
    return nullptr;
  });
}
