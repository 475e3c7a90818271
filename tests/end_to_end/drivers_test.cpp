// Other people's drivers and servers run as they are.

#include <sched.h>

#include <thread>

#include "core/format.hpp"
#include "end_to_end/umbridge_server.hpp"
#include "end_to_end/workspace.hpp"

namespace ensgen::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::Not;

class Drivers : public Workspace {
 protected:
  /// The driver has `$home`, the case's folder.
  void write_driver(const std::string& keys, const std::string& script) const {
    write_case("kind = 'command'\ncommand = ['sh', 'driver.sh']\nretries = 0\n" + keys);
    scratch.write("driver.sh", "home=$(dirname \"$0\")\n" + script);
  }

  Outcome solve(const Words& settings = {}) const {
    return run(solve_command("a,b,c\n1,2,3\n", settings));
  }
};

TEST_F(Drivers, GradientsAndHessiansArePassedOver) {
  write_driver("outputs = 1", "echo '1.5 f\n[ 2 3 ]\n[[ 1 0 0 1 ]]' >$2");
  expect_success(solve());
  EXPECT_EQ(text("u.csv"), "output,u1\nresponse_fn_1,1.5\n");
  write_driver("outputs = 3", "echo '1.5 [ 2 3 ]' >$2");
  EXPECT_THAT(solve().error, HasSubstr("1 values in place of 3"));
}

TEST_F(Drivers, TemplatesMayHaveWildcards) {
  std::filesystem::create_directories(scratch / "dir/sub");
  scratch.write("dir/one", "1 ");
  scratch.write("dir/sub/two", "2 ");
  std::filesystem::permissions(scratch.write("dir/run", "cat one sub/two >$2"),
                               std::filesystem::perms::owner_all);
  write_case("kind = 'command'\ncommand = 'run'\noutputs = ['p', 'q']\ntemplates = ['dir/*']");
  expect_success(solve());
  EXPECT_EQ(text("u.csv"), "output,u1\np,1\nq,2\n");
  expect_refusal(solve({"problem.links=['*.none']"}), "not there");
  expect_refusal(solve({"problem.links=['dir/o?e']"}), "under one name");
}

TEST_F(Drivers, AFileThatAllSolvesWouldWriteIsRefusedButALogIsNot) {
  write_driver("outputs = 1", R"(echo 1 >"$2"; cp "$2" "$4"; echo >>"$1")");
  scratch.write("log", "");
  const Words words{"problem.command=['sh','driver.sh','log','out.dat']"};
  expect_success(solve(words));
  scratch.write("out.dat", "from a run by hand");
  expect_refusal(solve(words), "out.dat was written during a solve");
}

TEST_F(Drivers, ParametersMayBeConstantOrDifferOnlyInCase) {
  write_driver(
      "outputs = ['y']",
      R"(cp $1 "$home/seen"; awk '{ v[$2] = $1 } END { print v["n"] * v["T"] - v["t"] + v["g"] }' $1 >$2)");
  const Words parameters{
      "parameter=[{name='n',value=10},{name='T',distribution={kind='uniform',min=0,max=1}},"
      "{name='mat',value='steel'},{name='t',distribution={kind='uniform',min=0,max=4}},"
      "{name='g',distribution={kind='uniform',min=0.5,max=0.5}}]"};
  expect_success(run(command("estimate", parameters), 2));
  EXPECT_NEAR(mean_of("y"), 3.5, 1e-3);
  EXPECT_THAT(text("seen"), ::testing::ContainsRegex(
                                " 5 variables\n +10 n\n.* T\n +steel mat\n.* t\n +5.0+e-01 g\n"));
  expect_success(run(solve_command("t,T,n\n1,2,10\n", parameters)));
  EXPECT_EQ(text("u.csv"), "output,u1\ny,19.5\n");
  expect_refusal(run(solve_command("t,T,n\n1,2,11\n", parameters)), "holds constant");
}

TEST_F(Drivers, TheFilesMayHaveOtherNamesAndApreprosFormat) {
  write_driver(
      "outputs = 1\nparameters_format = 'aprepro'\nparameters_file = 'in'\nresults_file = 'out'",
      R"(awk '$2 == "b" { print $4 }' in >out)");
  expect_success(solve());
  EXPECT_EQ(text("u.csv"), "output,u1\nresponse_fn_1,2\n");
}

TEST_F(Drivers, ASolverInheritsNoSettingDescriptorOrBindingOfOurs) {
  write_driver("outputs = 1\nenvironment.OMP_NUM_THREADS = 3",
               R"(env >"$home/variables"; echo 1 >$2
sh -c 'ls /proc/$$/fd; exec grep -E "^SigBlk" /proc/self/status' >"$home/state"
env -u OMP_NUM_THREADS nproc >"$home/cores")");
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  const Words wrapper{"env",
                      "-u",
                      "MKL_CBWR",
                      "OMPI_MCA_btl=self,sm",
                      "OMPI_MCA_theirs=1",
                      "SLURM_PROCID=0",
                      "sh",
                      "-c",
                      "exec \"$@\" 7</dev/null",
                      "-"};
  for (const int ranks : {0, 1}) {
    expect_success(run(solve_command("a,b,c\n1,2,3\n"), ranks, wrapper));
    for (const char* name : {"OMPI_MCA_btl", "OMPI_MCA_pml", "OMPI_MCA_num_procs", "OMPI_COMM",
                             "PMIX_", "OPAL_USER", "MKL_CBWR", "SLURM_PROCID", "ENSGEN_OWN"}) {
      EXPECT_THAT(text("variables"), Not(HasSubstr(name)));
    }
    EXPECT_THAT(text("variables"), HasSubstr("OMPI_MCA_theirs=1"));
    EXPECT_THAT(text("variables"), HasSubstr("OMP_NUM_THREADS=3"));
    EXPECT_THAT(text("state"), ::testing::MatchesRegex("0\n1\n2\nSigBlk:\t0+\n"));
    EXPECT_EQ(std::stoi(text("cores")), CPU_COUNT(&cores));
  }
}

TEST_F(Drivers, OnlyTheSlowInputsOfABusyServerFail) {
  const UmbridgeServer server([](const std::string& body) {
    const double a = nlohmann::json::parse(body)["input"][0][0];
    if (a > 0.9) std::this_thread::sleep_for(1200ms);
    return nlohmann::json{{"output", {{a}, {1}}}}.dump();
  });
  write_case(formatted("kind = 'umbridge'\nurl = '{}'\ntimeout = 0.4\nretries = 0", server.url()));
  std::string rows = "a,b,c\n";
  for (int i = 0; i < 12; ++i) rows += formatted("{},0,0\n", i == 0 || i == 7 ? 1 : 0.01 * i);
  for (const int ranks : {0, 2}) {
    std::filesystem::remove(scratch / "u.csv.journal");
    std::filesystem::remove_all(scratch / "u.csv.failed");
    EXPECT_THAT(run(solve_command(rows), ranks).error, HasSubstr("2 solves failed"));
    EXPECT_TRUE(std::filesystem::exists(scratch / "u.csv.failed/row-1"));
    EXPECT_TRUE(std::filesystem::exists(scratch / "u.csv.failed/row-8"));
  }
}

TEST_F(Drivers, QuestionsAboutTheModelMayWaitInAQueue) {
  const UmbridgeServer server([](const std::string&) { return R"({"output": [[1], [2]]})"; },
                              600ms);
  write_case(formatted("kind = 'umbridge'\nurl = '{}'\ntimeout = 0.4", server.url()));
  expect_success(solve());
}

}  // namespace
}  // namespace ensgen::testing
