#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "fem/simplex.hpp"

namespace ensgen::fem {

/// Numbered points in an R-tree.
class PointIndex {
 public:
  using Entry = std::pair<Vector, std::size_t>;

  explicit PointIndex(const std::vector<Entry>& entries);
  PointIndex(const PointIndex&) = delete;
  PointIndex& operator=(const PointIndex&) = delete;
  ~PointIndex();

  /// Visits the number of each point in the box, sides included.
  void in_box(const Vector& low, const Vector& high,
              const std::function<void(std::size_t)>& visit) const;

 private:
  struct Tree;
  std::unique_ptr<const Tree> tree_;
};

}  // namespace ensgen::fem
