// A linked problem, y = SCALE × a, whose class changes with that environment variable.

#include <cstdlib>

#include "ensgen.hpp"

namespace {

class Scaled final : public ensgen::Problem {
 public:
  const ensgen::Matrix<double>& coordinates() const override { return nowhere_; }
  double solve_seconds() const override { return 1e-6; }

  std::vector<double> solve(std::span<const double> parameters,
                            const ensgen::Evaluation& /*evaluation*/) override {
    const char* scale = std::getenv("SCALE");
    return {(scale != nullptr ? std::strtod(scale, nullptr) : 1) * parameters[0]};
  }

 private:
  ensgen::Matrix<double> nowhere_{1, 0};
};

}  // namespace

int main(int argc, char** argv) {
  return ensgen::run(argc, argv, [] { return std::make_unique<Scaled>(); });
}
