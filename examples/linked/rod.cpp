// A rod that is held at a temperature T at x = 0 and cools along its length: u'' = m² u, with
// u'(1) = 0. Any class with these three functions runs on ensgen's farm:
//
//   mpirun -n 2 rod estimate rod.toml --out run

#include <cmath>

#include <ensgen.hpp>

namespace {

class Rod final : public ensgen::Problem {
 public:
  Rod() {
    for (std::size_t i = 0; i < points_.rows(); ++i) points_(i, 0) = static_cast<double>(i) / 50;
  }

  const ensgen::Matrix<double>& coordinates() const override { return points_; }

  double solve_seconds() const override { return 1e-6; }

  std::vector<double> solve(std::span<const double> parameters,
                            const ensgen::Evaluation& /*evaluation*/) override {
    const double temperature = parameters[0];
    const double m = parameters[1];
    if (m < 0) throw ensgen::SolveFailure("m is negative");
    std::vector<double> u = points_.column(0);
    for (double& x : u) x = temperature * std::cosh(m * (1 - x)) / std::cosh(m);
    return u;
  }

 private:
  ensgen::Matrix<double> points_{51, 1};
};

}  // namespace

int main(int argc, char** argv) {
  return ensgen::run(argc, argv, [] { return std::make_unique<Rod>(); });
}
