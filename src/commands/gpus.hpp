#pragma once

#include <string>
#include <vector>

#include "case/case.hpp"
#include "farm/farm.hpp"

namespace ensgen::commands {

/// The identity of each GPU that this process may use, in the order of CUDA's indices. It asks the
/// driver, which honours CUDA_VISIBLE_DEVICES and SLURM's binding. None with a LibTorch for the
/// CPU.
std::vector<std::string> visible_gpus();

/// Throws InputError if the case demands CUDA and no rank has a GPU.
void check_device(const cases::Case& spec, const farm::Farm& farm);

}  // namespace ensgen::commands
