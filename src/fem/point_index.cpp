#include "fem/point_index.hpp"

#include <boost/geometry/algorithms/intersects.hpp>
#include <boost/geometry/geometries/adapted/std_array.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/iterator/function_output_iterator.hpp>

BOOST_GEOMETRY_REGISTER_STD_ARRAY_CS(cs::cartesian)

namespace ensgen::fem {

namespace geometry = boost::geometry;

struct PointIndex::Tree : geometry::index::rtree<Entry, geometry::index::linear<8>> {
  using rtree::rtree;
};

PointIndex::PointIndex(const std::vector<Entry>& entries)
    : tree_(std::make_unique<Tree>(entries)) {}

PointIndex::~PointIndex() = default;

void PointIndex::in_box(const Vector& low, const Vector& high,
                        const std::function<void(std::size_t)>& visit) const {
  tree_->query(geometry::index::intersects(geometry::model::box<Vector>(low, high)),
               boost::make_function_output_iterator([&](const Entry& each) { visit(each.second); }));
}

}  // namespace ensgen::fem
