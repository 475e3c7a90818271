#include "fem/condensation.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"

namespace ensgen::fem {
namespace {

PcHandle cholesky_of(const Operator& matrix, bool supernodal) {
  PcHandle pc = preconditioner_of(matrix.mat());
  use_cholesky(pc.get(), supernodal);
  return pc;
}

Operator unit_interiors(const Partition& parts) {
  Operator matrix(parts.interior_terms, parts.interior.size());
  matrix.assemble(std::vector<double>(parts.borders.size(), 1.0));
  return matrix;
}

}  // namespace

Partition::Partition(const System& system) {
  constexpr int unseen = -1;
  constexpr int shared = -2;
  std::vector<int> region_of(system.free_nodes.size(), unseen);
  int regions = 0;
  for (const Term& term : system.matrix) {
    int& region = region_of[term.row];
    region = region == unseen || region == term.region ? term.region : shared;
    regions = std::max(regions, term.region + 1);
  }

  std::vector<int> position(region_of.size());
  for (int i = 0; std::cmp_less(i, region_of.size()); ++i) {
    std::vector<int>& list = region_of[i] == shared ? interface : interior;
    position[i] = narrow<int>(list.size());
    list.push_back(i);
    if (region_of[i] != shared) owner.push_back(region_of[i]);
  }

  borders.resize(regions);
  for (const Term& term : system.matrix) {
    const Term local{position[term.row], position[term.column], term.region, term.weight};
    const bool shared_column = region_of[term.column] == shared;
    if (region_of[term.row] != shared) {
      (shared_column ? coupling : interior_terms).push_back(local);
    } else if (shared_column) {
      interface_terms.push_back(local);
    }
  }
  for (const Term& term : coupling) borders[term.region].push_back(term.column);
  for (std::vector<int>& border : borders) border = sorted_set(std::move(border));
}

std::size_t Partition::longest_border() const {
  return std::ranges::max_element(borders, {}, std::ranges::size)->size();
}

std::size_t Partition::schur_entries() const {
  std::size_t entries = 0;
  for (const std::vector<int>& border : borders) entries += border.size() * border.size();
  return entries;
}

bool Partition::schur_is_small() const { return schur_entries() < 10'000; }

Condensation::Condensation(Partition partition)
    : parts_(std::move(partition)),
      inner_right_(parts_.interior.size()),
      inner_solution_(parts_.interior.size()),
      outer_right_(parts_.interface.size()),
      outer_solution_(parts_.interface.size()),
      inner_(unit_interiors(parts_)),
      inner_factor_(cholesky_of(inner_, false)),  // Plain factors are the faster to sweep.
      schur_(schur_terms(), parts_.interface.size()),
      schur_factor_(cholesky_of(schur_, !parts_.schur_is_small())) {}

std::vector<Term> Condensation::schur_terms() {
  // Where each coupling term's column stands in its border.
  const auto slots = mapped(parts_.coupling, [&](const Term& term) -> std::size_t {
    const std::vector<int>& border = parts_.borders[term.region];
    return std::ranges::lower_bound(border, term.column) - border.begin();
  });

  // Interiors do not touch each other, so one sweep gives a column of -B'K⁻¹B in every region.
  std::vector<Term> terms = parts_.interface_terms;
  const std::size_t longest = parts_.longest_border();
  for (std::size_t slot = 0; slot < longest; ++slot) {
    std::ranges::fill(inner_right_.values(), 0.0);
    for (std::size_t k = 0; k < slots.size(); ++k) {
      if (slots[k] == slot) inner_right_[parts_.coupling[k].row] += parts_.coupling[k].weight;
    }
    check(PCApply(inner_factor_.get(), inner_right_.vec(), inner_solution_.vec()));
    for (const Term& term : parts_.coupling) {
      const std::vector<int>& border = parts_.borders[term.region];
      if (slot >= border.size()) continue;
      terms.push_back(
          {term.column, border[slot], term.region, -term.weight * inner_solution_[term.row]});
    }
  }
  return merged(terms, parts_.interface.size());
}

void Condensation::factorise(std::span<const double> coefficients) {
  coefficients_.assign(coefficients.begin(), coefficients.end());
  schur_.assemble(coefficients);
  check(PCSetUp(schur_factor_.get()));
}

void Condensation::solve(const double* right, double* solution) {
  for (std::size_t i = 0; i < inner_right_.size(); ++i) {
    inner_right_[i] = right[parts_.interior[i]] / coefficients_[parts_.owner[i]];
  }
  check(PCApply(inner_factor_.get(), inner_right_.vec(), inner_solution_.vec()));

  for (std::size_t i = 0; i < outer_right_.size(); ++i)
    outer_right_[i] = right[parts_.interface[i]];
  for (const auto& [row, column, region, weight] : parts_.coupling) {
    outer_right_[column] -= coefficients_[region] * weight * inner_solution_[row];
  }
  check(PCApply(schur_factor_.get(), outer_right_.vec(), outer_solution_.vec()));

  for (const Term& term : parts_.coupling) {
    inner_right_[term.row] -= term.weight * outer_solution_[term.column];
  }
  check(PCApply(inner_factor_.get(), inner_right_.vec(), inner_solution_.vec()));

  for (std::size_t i = 0; i < inner_solution_.size(); ++i) {
    solution[parts_.interior[i]] = inner_solution_[i];
  }
  for (std::size_t i = 0; i < outer_solution_.size(); ++i) {
    solution[parts_.interface[i]] = outer_solution_[i];
  }
}

void Condensation::apply(Vec right, Vec solution) {
  const double* in = nullptr;
  double* out = nullptr;
  check(VecGetArrayRead(right, &in));
  check(VecGetArrayWrite(solution, &out));
  solve(in, out);
  check(VecRestoreArrayRead(right, &in));
  check(VecRestoreArrayWrite(solution, &out));
}

}  // namespace ensgen::fem
