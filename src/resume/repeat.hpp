#pragma once

#include <string>
#include <vector>

#include "execution/solves.hpp"
#include "statistics/repeatability.hpp"

namespace ensgen::resume {

/// Repeats one of a few saved solves, to see whether the model still gives the same.
class Repeat {
 public:
  static constexpr std::size_t enough_solves = 8;

  /// See Repeatability for the noise. The setup must outlive it.
  Repeat(const execution::Setup& setup, const std::vector<execution::Solved>& saved,
         std::optional<double> noise);

  /// In place of the one that is likeliest to show a change.
  void prefer(execution::Solved solve) { saved_.push_back(std::move(solve)); }
  /// Turns to another solve, if there is one and none has been compared yet.
  bool try_another();

  execution::Solve task() const;
  statistics::Repeatability::Verdict compare(const std::vector<double>& solution);
  statistics::Repeatability& comparison() { return comparison_; }

  /// After a comparison that did not agree: a sentence without its end.
  std::string complaint(const std::string& place) const;

 private:
  const execution::Setup* setup_;
  statistics::Repeatability comparison_;
  std::vector<execution::Solved> saved_;  // the last is the one that is repeated
  std::size_t output_ = 0;                // that is furthest off, with its two values
  double before_ = 0;
  double now_ = 0;
};

}  // namespace ensgen::resume
