// The driver's calls for devices, contexts, streams, events, modules, launches and errors.
#include <algorithm>
#include <climits>

#include "context.h"
#include "grid.h"
#include "image.h"
#include "memory.h"

using namespace emulator;

struct CUevent_st {
  Stream* stream = nullptr;
  uint64_t position = 0;
};

struct CUfunc_st {
  Module* module;
};

struct CUmod_st {
  CUfunc_st function;
};

namespace {

int driver_version() { return std::atoi(setting("TENURE_EMULATOR_DRIVER", "13000").c_str()); }

template <class Answer>
CUresult ask_device(CUdevice ordinal, Answer answer) {
  std::lock_guard lock(big_lock);
  if (devices.empty()) return CUDA_ERROR_NOT_INITIALIZED;
  if (ordinal < 0 || ordinal >= static_cast<int>(devices.size())) return CUDA_ERROR_INVALID_DEVICE;
  answer(devices[ordinal]);
  return CUDA_SUCCESS;
}

struct ErrorText {
  CUresult error;
  const char *name, *description;
};

#define ERROR(error, description) {error, #error, description}
constexpr ErrorText ERRORS[] = {
    ERROR(CUDA_SUCCESS, "no error"),
    ERROR(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    ERROR(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    ERROR(CUDA_ERROR_NOT_INITIALIZED, "initialization error"),
    ERROR(CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected"),
    ERROR(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"),
    ERROR(CUDA_ERROR_INVALID_IMAGE, "device kernel image is invalid"),
    ERROR(CUDA_ERROR_INVALID_CONTEXT, "invalid device context"),
    ERROR(CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for execution on the device"),
    ERROR(CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"),
    ERROR(CUDA_ERROR_NOT_FOUND, "named symbol not found"),
    ERROR(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    ERROR(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    ERROR(CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure"),
    ERROR(CUDA_ERROR_NOT_SUPPORTED, "operation not supported"),
};

CUresult describe(CUresult error, const char* ErrorText::* field, const char** text) {
  *text = nullptr;
  for (const ErrorText& known : ERRORS) {
    if (known.error == error) *text = known.*field;
  }
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

CUresult cuGetErrorName(CUresult error, const char** text) { return describe(error, &ErrorText::name, text); }

CUresult cuGetErrorString(CUresult error, const char** text) { return describe(error, &ErrorText::description, text); }

CUresult cuInit(unsigned flags) {
  std::lock_guard lock(big_lock);
  if (flags) return CUDA_ERROR_INVALID_VALUE;
  if (!devices.empty()) return CUDA_SUCCESS;
  size_t capacity = std::strtoull(setting("TENURE_EMULATOR_MEMORY", "1073741824").c_str(), nullptr, 10);
  std::istringstream capabilities(setting("TENURE_EMULATOR_DEVICES", "9.0,7.5"));
  for (std::string capability; std::getline(capabilities, capability, ',');) {
    int major = 0, minor = 0;
    std::sscanf(capability.c_str(), "%d.%d", &major, &minor);
    devices.push_back({static_cast<int>(devices.size()), major, minor, capacity});
    devices.back().streams.push_back({&devices.back()});
  }
  if (devices.empty()) return CUDA_ERROR_NO_DEVICE;
  memory::initialise();
  grid::initialise();
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = driver_version();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  return ask_device(0, [&](Device&) { *count = devices.size(); });
}

CUresult cuDeviceGet(CUdevice* handle, int ordinal) {
  return ask_device(ordinal, [&](Device&) { *handle = ordinal; });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice ordinal) {
  if (size <= 0) return CUDA_ERROR_INVALID_VALUE;
  return ask_device(ordinal,
                    [&](Device& device) { std::snprintf(name, size, "Emulated sm_%d%d", device.major, device.minor); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice ordinal) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return ask_device(ordinal, [&](Device& device) { *value = device.major; });
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return ask_device(ordinal, [&](Device& device) { *value = device.minor; });
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return ask_device(ordinal, [&](Device&) { *value = 2; });
    default:
      report(__func__, "attribute " + std::to_string(attribute) + " is not emulated");
      return CUDA_ERROR_NOT_SUPPORTED;
  }
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice ordinal) {
  return ask_device(ordinal, [&](Device& device) { *bytes = device.capacity; });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice ordinal) {
  return ask_device(ordinal, [&](Device& device) {
    *context = &device;
    ++device.users;
  });
}

// The last user's release says what was not given back.
CUresult cuDevicePrimaryCtxRelease(CUdevice ordinal) {
  return ask_device(ordinal, [&](Device& device) {
    if (--device.users) return;
    auto is_alive = [](const Stream& stream) { return !stream.destroyed; };
    size_t streams = std::count_if(device.streams.begin() + 1, device.streams.end(), is_alive);
    size_t handles = streams + device.events.size() + device.modules.size() + device.other_handles;
    report("cuDevicePrimaryCtxRelease",
           std::to_string(device.allocated) + " bytes and " + std::to_string(handles) + " handles are left");
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  std::lock_guard lock(big_lock);
  if (devices.empty()) return CUDA_ERROR_NOT_INITIALIZED;
  if (std::none_of(devices.begin(), devices.end(), [&](Device& device) { return &device == context; })) {
    return CUDA_ERROR_INVALID_CONTEXT;
  }
  context_stack().push_back(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  if (context_stack().empty()) return CUDA_ERROR_INVALID_CONTEXT;
  if (context) *context = context_stack().back();
  context_stack().pop_back();
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  Call call(__func__);
  if (call.error) return call.error;
  if (flags != CU_STREAM_NON_BLOCKING) {
    return call.refuse(CUDA_ERROR_NOT_SUPPORTED, "only non-blocking streams are emulated");
  }
  *stream = &call.device->streams.emplace_back(Stream{call.device});
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
  Call call(__func__);
  if (call.error) return call.error;
  Stream* stream = call.device->stream(handle);
  return stream ? stream->wait_for(stream->submitted()) : call.refuse_handle("stream");
}

CUresult cuStreamDestroy(CUstream handle) {
  Call call(__func__);
  if (call.error) return call.error;
  Stream* stream = handle ? call.device->stream(handle) : nullptr;
  if (!stream) return call.refuse_handle("stream");
  stream->destroyed = true;
  return stream->wait_for(stream->submitted());
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  Call call(__func__);
  if (call.error) return call.error;
  if (flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING)) {
    return call.refuse(CUDA_ERROR_INVALID_VALUE, "unknown flags");
  }
  *event = new CUevent_st;
  call.device->events.insert(*event);
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  Call call(__func__);
  if (call.error) return call.error;
  if (!call.device->events.erase(event)) return call.refuse_handle("event");
  delete event;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream handle) {
  Call call(__func__);
  if (call.error) return call.error;
  Stream* stream = call.device->stream(handle);
  if (!stream) return call.refuse_handle("stream");
  if (!call.device->events.count(event)) return call.refuse_handle("event");
  *event = {stream, stream->submitted()};
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  Call call(__func__);
  if (call.error) return call.error;
  if (!call.device->events.count(event)) return call.refuse_handle("event");
  return event->stream ? event->stream->wait_for(event->position) : CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* handle, const void* bytes) {
  std::optional<Image> image = Image::decode(static_cast<const char*>(bytes));
  {
    Call call(__func__);
    if (call.error) return call.error;
    if (!image) return call.refuse(CUDA_ERROR_INVALID_IMAGE, "not an image from the pass-through NVRTC");
    if (image->architecture / 10 != call.device->major || image->architecture % 10 > call.device->minor) {
      return call.refuse(CUDA_ERROR_NO_BINARY_FOR_GPU, "image for another architecture");
    }
    if (image->compiler_major > driver_version() / 1000) {
      return call.refuse(CUDA_ERROR_INVALID_IMAGE, "image from a compiler newer than the driver");
    }
  }
  // The image may have come from a cache, unseen by NVRTC.
  record(image->source, ".cu", image->source);
  Module* module = Module::load(image->source);
  if (!module) return CUDA_ERROR_INVALID_IMAGE;
  Call call(__func__);
  *handle = new CUmod_st{{module}};
  call.device->modules.insert(*handle);
  call.device->functions.insert(&(*handle)->function);
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule handle) {
  Call call(__func__);
  if (call.error) return call.error;
  if (!call.device->modules.erase(handle)) return call.refuse_handle("module");
  call.device->functions.erase(&handle->function);
  delete handle;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  Call call(__func__);
  if (call.error) return call.error;
  if (!call.device->modules.count(handle)) return call.refuse_handle("module");
  if (handle->function.module->name != name) return CUDA_ERROR_NOT_FOUND;
  *function = &handle->function;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                        unsigned threads_y, unsigned threads_z, unsigned dynamic_shared, CUstream handle,
                        void** parameters, void** extra) {
  {
    Call call(__func__);
    if (call.error) return call.error;
    Stream* stream = call.device->stream(handle);
    if (!stream) return call.refuse_handle("stream");
    if (!call.device->functions.count(function)) return call.refuse_handle("function");
    Module* module = function->module;
    if (!blocks || !blocks_y || !blocks_z || !threads || !threads_y || !threads_z) {
      return call.refuse(CUDA_ERROR_INVALID_VALUE, "empty launch of " + module->name);
    }
    if (blocks > INT_MAX || threads > module->thread_limit) {
      return call.refuse(CUDA_ERROR_INVALID_VALUE, "oversized launch of " + module->name);
    }
    if (blocks_y > 1 || blocks_z > 1 || threads_y > 1 || threads_z > 1 || dynamic_shared || extra) {
      return call.refuse(CUDA_ERROR_NOT_SUPPORTED, "only one dimension and static shared memory are emulated");
    }
    if (!parameters || !parameters[0]) return call.refuse(CUDA_ERROR_INVALID_VALUE, "no parameter");
    std::string parameter(static_cast<const char*>(parameters[0]), module->parameter_size);
    stream->submit([=, ordinal = call.device->ordinal, parameter = std::move(parameter)] {
      return grid::run(*module, ordinal, blocks, threads, parameter);
    });
  }
  function->module->optimise_if_hot();
  return CUDA_SUCCESS;
}
