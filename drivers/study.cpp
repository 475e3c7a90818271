#include "experiment/study.hpp"

#include "experiment/generator_tasks.hpp"
#include "farmed.hpp"

int main(int argc, char** argv) {
  using namespace ensgen;
  return drivers::run_farmed(argc, argv, experiment::study, experiment::make_work_with_generators);
}
