#include "commands/gpus.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace ensgen::commands {
namespace {

#ifdef ENSGEN_HAVE_CUDA
constexpr bool built_for_cuda = true;
#else
constexpr bool built_for_cuda = false;
#endif

/// Whether the driver's function exists and succeeds.
template <class... Arguments>
bool call(void* driver, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
  return function != nullptr && function(arguments...) == 0;
}

}  // namespace

std::vector<std::string> visible_gpus() {
  constexpr std::size_t uuid_size = 16;
  void* const driver = built_for_cuda ? dlopen("libcuda.so.1", RTLD_LAZY) : nullptr;
  int count = 0;
  if (driver == nullptr || !call(driver, "cuInit", 0U) ||
      !call(driver, "cuDeviceGetCount", &count)) {
    return {};
  }
  std::vector<std::string> identities;
  for (int index = 0; index < count; ++index) {
    int device = 0;
    std::string uuid(uuid_size, '\0');
    if (!call(driver, "cuDeviceGet", &device, index) ||
        !call(driver, "cuDeviceGetUuid_v2", uuid.data(), device)) {
      break;
    }
    identities.push_back(uuid);
  }
  return identities;
}

void check_device(const cases::Case& spec, const farm::Farm& farm) {
  if (spec.device != cases::Device::cuda || farm.gpu_ranks() > 0) return;
  throw InputError(std::string("`device` is \"cuda\", but ") +
                   (built_for_cuda
                        ? "no rank sees a GPU; check the driver, CUDA_VISIBLE_DEVICES and "
                          "the job's allocation"
                        : "this ensgen was built with a LibTorch for the CPU; see "
                          "docs/building.md"));
}

}  // namespace ensgen::commands
