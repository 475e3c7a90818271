// The Wasserstein-1 distance between two masses on the unit interval, in the first and the last of
// four cells.

#include <iostream>

#include <ensgen.hpp>

int main() try {
  using namespace ensgen::transport;
  const auto solver = make_solver(1, 4, {});
  const Distance found =
      solver->solve(difference({1, 4, {1, 0, 0, 0}}, "a", {1, 4, {0, 0, 0, 1}}, "b"));
  std::cout << found.value << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
