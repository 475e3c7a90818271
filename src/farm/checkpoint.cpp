#include "farm/checkpoint.hpp"

#include <algorithm>

namespace ensgen::farm {

Checkpoint::Checkpoint(const Bytes& saved, int ranks)
    : states_(saved.empty() ? Record() : decode(saved)), ranks_(ranks), size_(saved.size()) {}

Record Checkpoint::state(const std::string& name) const {
  return states_.contains(name) ? decode(field<Bytes>(states_, name)) : Record();
}

bool Checkpoint::is_due() const {
  constexpr double least_seconds = 3;
  constexpr double bytes_a_second = 20e6;
  return age_.seconds() >= std::max(least_seconds, to_real(size_ * ranks_) / bytes_a_second);
}

Bytes Checkpoint::renew(const std::string& name, const Record& state) {
  states_.insert_or_assign(name, encode(state));
  Bytes all = encode(states_);
  size_ = all.size();
  age_ = {};
  return all;
}

}  // namespace ensgen::farm
