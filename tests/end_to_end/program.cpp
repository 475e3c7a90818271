#include "end_to_end/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "core/format.hpp"
#include "store/files.hpp"

namespace ensgen::testing {

Process::Process(const Words& arguments, int ranks, const Words& wrapper) {
  Words words{ENSGEN_PROGRAM};
  if (ranks > 0) words.insert(words.begin(), {ENSGEN_MPIEXEC, "-n", std::to_string(ranks)});
  words.insert(words.begin(), wrapper.begin(), wrapper.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, (streams_ / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, 2, (streams_ / "error").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  const int failure = posix_spawnp(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::runtime_error("cannot start " + words[0]);
}

bool Process::has_ended() const {
  siginfo_t info{};
  waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT);
  return info.si_signo != 0;
}

std::string Process::error_so_far() const { return store::read_text(streams_ / "error"); }

void Process::kill() const { signal(SIGKILL); }

void Process::signal(int number) const { ::kill(id_, number); }

void Process::signal_rank(int rank, int number) const {
  for (const auto& thread : std::filesystem::directory_iterator(formatted("/proc/{}/task", id_))) {
    std::ifstream children(thread.path() / "children");
    for (pid_t child = 0; children >> child;) {
      std::ifstream variables(formatted("/proc/{}/environ", child));
      for (std::string variable; std::getline(variables, variable, '\0');) {
        if (variable == formatted("PMIX_RANK={}", rank)) ::kill(child, number);
      }
    }
  }
}

Outcome Process::wait() const {
  int status = 0;
  waitpid(id_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          store::read_text(streams_ / "out"), error_so_far()};
}

Words with(Words arguments, const Words& settings) {
  for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
  return arguments;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

void expect_success(const Outcome& outcome) { EXPECT_EQ(outcome.status, 0) << outcome.error; }

void expect_refusal(const Outcome& outcome, const std::string& cause) {
  EXPECT_EQ(outcome.status, 2) << outcome.error;
  EXPECT_EQ(occurrences(outcome.error, "ensgen: "), 1U) << outcome.error;
  EXPECT_THAT(outcome.error, ::testing::HasSubstr(cause));
}

}  // namespace ensgen::testing
