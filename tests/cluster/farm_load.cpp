// Puts a made-up load on the farm and the journal, and prints the seconds that it took, then those
// that the tasks were to sleep.
//
//   mpirun -n 64 ensgen-farm-load JOURNAL JOBS TASKS_A_JOB SECONDS_A_TASK BYTES_AN_ANSWER

#include <chrono>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "core/format.hpp"
#include "core/seed.hpp"
#include "farm/farm.hpp"
#include "farm/worker.hpp"
#include "store/journal.hpp"

namespace {

using namespace ensgen;

/// Each task sleeps for the given time, ±20%, and its answer starts with that time.
farm::Work sleeper(double seconds, std::size_t bytes) {
  return [=](const Bytes& request, const Tick&) {
    const double factor = 0.8 + 0.4 * unit_interval(Seed(0).child(request).bits());
    std::this_thread::sleep_for(std::chrono::duration<double>(factor * seconds));
    Bytes answer;
    put(answer, factor * seconds);
    answer.resize(std::max(answer.size(), bytes));
    return answer;
  };
}

void measure(const std::vector<std::string>& words) {
  const std::size_t jobs = std::stoul(words.at(2));
  const std::size_t tasks = std::stoul(words.at(3));
  const farm::MakeWork make_work = [&](const Bytes&) {
    return sleeper(std::stod(words.at(4)), std::stoul(words.at(5)));
  };
  const farm::Mpi mpi;
  const farm::World world(MPI_COMM_WORLD);
  if (!world.is_master()) {
    farm::serve(world, make_work);
    return;
  }
  store::Journal journal(words.at(1));
  farm::Farm farm(world, make_work);
  double worked = 0;
  const Stopwatch clock;
  for (std::size_t job = 0; job < jobs; ++job) {
    const auto key = [job](std::size_t task) { return formatted("{}/{}", job, task); };
    const auto collect = [&, key](std::size_t task, const Bytes& answer) {
      journal.append(key(task), answer);
      worked += ByteReader(answer).number<double>();
    };
    farm.submit({.count = tasks, .request = key, .collect = collect});
  }
  farm.run();
  journal.sync();
  std::cout << clock.seconds() << ' ' << worked << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  measure({argv, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
