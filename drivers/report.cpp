#include "report/report.hpp"

#include "command_line.hpp"
#include "exit_status.hpp"

int main(int argc, char** argv) {
  using namespace ensgen;
  return drivers::exit_status_of([&] {
    const std::filesystem::path folder =
        drivers::parse_command_line({argv + 1, argv + argc}).invocation.subject;
    report::write_report(folder);
    std::cout << "Wrote " << (folder / "report.html").string() << '\n';
  });
}
