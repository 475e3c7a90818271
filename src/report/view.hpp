#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/raster.hpp"

namespace ensgen::report {

/// A value for each node.
struct Field {
  std::string title;
  std::vector<double> values;
};

enum class Colours : std::uint8_t {
  values,      // viridis
  magnitudes,  // cividis, from zero
  differences  // blue through white to red, about zero
};

/// Fields that share a scale.
struct FieldRow {
  std::vector<Field> fields;
  Colours colours = Colours::values;
  Range range;  // what they span, if empty
};

/// Shows fields as their nodes allow: as maps, or as curves along x or the outputs' numbers.
class View {
 public:
  /// The mesh must outlive the view.
  explicit View(const Mesh& mesh);

  /// A few outputs without coordinates are no field, and belong in a table.
  bool shows_fields() const;

  Range range_of(const std::vector<Field>& fields) const;

  /// A panel for each field, row after row. Rows without a finite value are left out.
  std::vector<Drawing> panels(const std::vector<FieldRow>& rows) const;

  /// A sentence for captions, which starts with a blank; or nothing.
  std::string remark() const;

 private:
  const Mesh* mesh_;
  std::optional<Raster> raster_;
};

/// The rows of a matrix, as "TITLE 1", "TITLE 2" and so on.
std::vector<Field> numbered_fields(const std::string& title, const Matrix<double>& rows,
                                   std::size_t most);

}  // namespace ensgen::report
