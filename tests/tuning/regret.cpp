// ensgen-regret SEED prints the regret of each search after 60 trials, on Branin and on Hartmann-6.

#include <cstdlib>
#include <iostream>

#include "functions.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace ensgen::tuning;
  const ensgen::Seed seed(argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 0);
  for (const Function& function : {branin(), hartmann()}) {
    for (const Method method : {Method::bayesian, Method::random, Method::grid}) {
      std::cout << regret_of(function, method, 60, seed) << ' ';
    }
  }
}
