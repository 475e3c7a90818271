#include <cholmod.h>

#include <stdexcept>

#include "core/format.hpp"
#include "transport/stencil.hpp"

namespace ensgen::transport {
namespace {

class SparseSolver final : public StencilSolver {
 public:
  explicit SparseSolver(const Layout& layout) : layout_(layout) {
    const auto rows = narrow<int>(layout.rows);
    const auto columns = narrow<int>(layout.columns);
    for (std::size_t kind = 0; kind < neighbours.size(); ++kind) {
      for (int cell = 0; std::cmp_less(cell, layout.cells()); ++cell) {
        const int j = cell / columns + neighbours[kind][0];
        const int i = cell % columns + neighbours[kind][1];
        if (!layout.periodic && (j == rows || i < 0 || i == columns)) continue;
        firsts_.push_back(cell);
        seconds_.push_back(j % rows * columns + (i + columns) % columns);
        sources_.push_back(kind * layout.size() + layout.cell(cell / columns, cell % columns));
      }
    }
    values_.resize(sources_.size());
    cholmod_start(&common_);
    common_.print = 0;
    common_.final_ll = 1;  // so that a pivot that is not positive is reported
    common_.nmethods = 1;
    common_.method[0].ordering = CHOLMOD_AMD;
  }
  SparseSolver(const SparseSolver&) = delete;
  SparseSolver& operator=(const SparseSolver&) = delete;
  ~SparseSolver() override {
    cholmod_free_factor(&factor_, &common_);
    cholmod_finish(&common_);
  }

  bool factorise(const Array<double>& stencil) override {
    for (std::size_t e = 0; e < values_.size(); ++e) values_[e] = stencil[sources_[e]];
    cholmod_triplet entries{.nrow = layout_.cells(),
                            .ncol = layout_.cells(),
                            .nzmax = values_.size(),
                            .nnz = values_.size(),
                            .i = firsts_.data(),
                            .j = seconds_.data(),
                            .x = values_.data(),
                            .stype = -1,
                            .xtype = CHOLMOD_REAL};
    cholmod_sparse* matrix = checked(cholmod_triplet_to_sparse(&entries, 0, &common_));
    if (factor_ == nullptr) factor_ = cholmod_analyze(matrix, &common_);
    cholmod_factorize(matrix, factor_, &common_);
    const int status = common_.status;
    cholmod_free_sparse(&matrix, &common_);
    checked(status < 0 ? nullptr : factor_);
    return status == CHOLMOD_OK;
  }

  void solve(Array<double>& values) override {
    Matrix<double> cells = layout_.gather(values);
    cholmod_dense right{.nrow = layout_.cells(),
                        .ncol = 1,
                        .nzmax = layout_.cells(),
                        .d = layout_.cells(),
                        .x = cells.values().data(),
                        .xtype = CHOLMOD_REAL};
    cholmod_dense* solution = checked(cholmod_solve(CHOLMOD_A, factor_, &right, &common_));
    std::copy_n(static_cast<double*>(solution->x), layout_.cells(), cells.values().begin());
    cholmod_free_dense(&solution, &common_);
    layout_.spread(cells, values);
  }

 private:
  template <class T>
  T* checked(T* made) const {
    if (made != nullptr) return made;
    throw std::runtime_error(
        formatted("a factorisation of {} cells does not fit in memory; a "
                  "tolerance of 1e-4 or more needs none",
                  layout_.cells()));
  }

  Layout layout_;
  std::vector<int> firsts_;
  std::vector<int> seconds_;
  std::vector<std::size_t> sources_;  // each entry's place in a stencil
  std::vector<double> values_;
  cholmod_common common_{};
  cholmod_factor* factor_ = nullptr;
};

}  // namespace

std::unique_ptr<StencilSolver> sparse_solver(const Layout& layout) {
  return std::make_unique<SparseSolver>(layout);
}

}  // namespace ensgen::transport
