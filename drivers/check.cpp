#include "experiment/commands.hpp"
#include "farmed.hpp"

int main(int argc, char** argv) {
  return ensgen::drivers::run_farmed(argc, argv, ensgen::experiment::check);
}
