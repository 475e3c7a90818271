#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/text.hpp"

namespace ensgen {

/// A list of names, or a count of numbered ones. Millions cost nothing until they are asked for.
class OutputNames {
 public:
  OutputNames() = default;
  explicit OutputNames(std::vector<std::string> names)
      : count_(names.size()),
        listed_(std::make_shared<const std::vector<std::string>>(std::move(names))) {}
  OutputNames(std::string stem, std::size_t count) : count_(count), stem_(std::move(stem)) {}

  std::size_t size() const { return count_; }
  bool empty() const { return count_ == 0; }

  std::vector<std::string> all() const { return listed_ ? *listed_ : numbered(stem_, count_); }

 private:
  std::size_t count_ = 0;
  std::string stem_;
  std::shared_ptr<const std::vector<std::string>> listed_;
};

}  // namespace ensgen
