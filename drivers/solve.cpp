#include "experiment/solve.hpp"

#include "experiment/tasks.hpp"
#include "farmed.hpp"

int main(int argc, char** argv) {
  using namespace ensgen;
  return drivers::run_farmed(argc, argv, experiment::solve,
                             [](const Bytes& briefing) { return experiment::make_work(briefing); });
}
