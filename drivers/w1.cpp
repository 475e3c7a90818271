#include "commands/w1.hpp"

#include "command_line.hpp"
#include "exit_status.hpp"

int main(int argc, char** argv) {
  using namespace ensgen;
  return drivers::exit_status_of(
      [&] { commands::w1(drivers::parse_command_line({argv + 1, argv + argc}).invocation); });
}
