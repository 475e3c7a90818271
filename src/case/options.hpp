#pragma once

#include "case/case.hpp"

// Each reads the table of its command, for a case that has its problem and its generators.

namespace ensgen::cases {

/// "auto", "none" and the conditional generators.
Settings::Names estimator_names(const Generators& generators);

/// Of the table `estimate`.
Accuracy read_accuracy(Settings& table);
estimate::Options read_estimate(Settings& table, const Case& spec);

// These two need the case's estimate too.
study::Options read_study(Settings& table, const Case& spec);
tuning::Options read_tune(Settings& table, const Case& spec);

}  // namespace ensgen::cases
