// Tables as other tools write them, as samples and as snapshots.

#include <fstream>

#include <highfive/highfive.hpp>

#include "core/format.hpp"
#include "core/seed.hpp"
#include "end_to_end/workspace.hpp"
#include "sampling/design.hpp"

namespace ensgen::testing {
namespace {

using ::testing::HasSubstr;

class Tables : public Workspace {
 protected:
  /// The outflow equals the parameter, which is drawn from the table.
  Words sampling_from(const std::string& table, const std::string& name = "k") const {
    scratch.write("case.toml", formatted(R"([problem]
mesh = {{ cells = 2 }}
dirichlet = {{ left = 1, right = 0 }}
shapes.'{0}' = {{ min = [0, 0] }}
coefficient.regions.'{0}' = {{ kind = "samples", file = '{1}' }}
[estimate]
solves = 32
quantities.q = {{ kind = "flux", boundary = "right" }})",
                                         name, table));
    std::filesystem::remove_all(scratch / "run");
    return command("estimate");
  }

  static std::string fault(const std::string& name) {
    return source_file("tests/data/faults/" + name);
  }

  /// The columns a, b and c, then y = a + b, and then more.
  void write_snapshots(const std::string& names, const std::string& cells) const {
    std::string table = formatted("a,b,c,{}\n", names);
    for (std::size_t i = 0; i < 32; ++i) {
      const auto at = [&](std::size_t j) { return unit_interval(Seed(i).child(j).bits()); };
      table += formatted("{},{},{},{}{}\n", at(0), at(1), at(2), at(0) + at(1), cells);
    }
    scratch.write("runs.csv", table);
    write_case("kind = 'snapshots'\nfile = 'runs.csv'");
  }

  /// What `check` says of these rows of uniform parameters as snapshots.
  std::string verdict_on(const Matrix<double>& rows) const {
    const Words names = numbered("x", rows.columns());
    std::string table = listed(names) + ", y\n";
    std::string parameters;
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      for (const double value : rows.row(i)) table += formatted("{}, ", value);
      table += formatted("{}\n", rows(i, 0));
    }
    for (const std::string& name : names)
      parameters += formatted("{{name='{}',distribution={{kind='uniform',min=0,max=1}}}},", name);
    scratch.write("runs.csv", table);
    write_case("kind = 'snapshots'\nfile = 'runs.csv'");
    return run(with({"check", scratch / "case.toml"}, {formatted("parameter=[{}]", parameters)}))
        .out;
  }
};

TEST_F(Tables, AUnitInTheHeaderDoesNotDecideTheSeparator) {
  expect_success(run(sampling_from(fault("unit-in-header.csv"))));
  EXPECT_NEAR(mean_of("q"), 2.5, 1e-9);
}

TEST_F(Tables, NamesThatShareAStemAreKeptApart) {
  expect_success(run(sampling_from(fault("brackets.csv"), "k[2]")));
  EXPECT_NEAR(mean_of("q"), 25, 1e-9);
  expect_refusal(run(sampling_from(fault("brackets.csv"))), "`k[1]` and `k[2]`");
  expect_success(run(sampling_from(scratch.write("k.csv", "K (old),K\n1,2\n1,3\n"), "K")));
  EXPECT_NEAR(mean_of("q"), 2.5, 1e-9);
  expect_refusal(run(sampling_from(scratch.write("t.csv", "T (inlet),x\n1,2\n"), "T (outlet)")),
                 "T (inlet)");
}

TEST_F(Tables, ARowOfUnitsAndDakotasHeadersAreRead) {
  for (const char* table : {"row-of-units.csv", "lone-percent.dat", "percent-on-name.dat"}) {
    expect_success(run(sampling_from(fault(table))));
    EXPECT_NEAR(mean_of("q"), 2.5, 1e-9) << table;
  }
}

TEST_F(Tables, FortransExponentsAreReadInTablesAndResults) {
  expect_success(run(sampling_from(fault("fortran.dat"))));
  EXPECT_NEAR(mean_of("q"), 2.5, 1e-9);
  write_case(
      "kind = 'command'\ncommand = ['sh', '-c', 'echo 1.5 0.25-103 >$1']\noutputs = ['p', 'q']");
  expect_success(run(solve_command("a,b,c\n0,0,0\n")));
  EXPECT_EQ(text("u.csv"), "output,u1\np,1.5\nq,2.5e-104\n");
}

TEST_F(Tables, ColumnsOfSnapshotsThatAreLeftOutAreNamed) {
  write_snapshots("y,blank,failed,share", ",,nan,1.5%");
  const Outcome outcome = estimate_afresh();
  expect_success(outcome);
  for (const std::string& output :
       {outcome.out, text("run/summary.json"), text("run/report.html")}) {
    for (const char* name : {"`blank`", "`failed`", "`share`"})
      EXPECT_THAT(output, HasSubstr(name));
  }
}

TEST_F(Tables, NamedOutputsFromSolveServeAsSnapshots) {
  write_snapshots("y", "");
  write_case(R"(kind = 'command'
command = ['sh', '-c', 'awk "NR == 2 { print 2 * \$1, 7 }" $0 >$1']
outputs = ['-y', 'total'])");
  expect_success(run(solve_command(text("runs.csv"))));
  write_case("kind = 'snapshots'\nfile = 'u.csv'\nparameters_file = 'p.csv'");
  expect_success(estimate_afresh());
  EXPECT_NEAR(mean_of("-y"), 1, 1e-4);
  EXPECT_EQ(mean_of("total"), 7);
}

TEST_F(Tables, AnEnsembleInHdf5NamesItsParameters) {
  write_snapshots("y", "");
  write_case(
      "kind = 'command'\ncommand = ['sh', '-c', 'awk \"NR == 2 { print \\$1 }\" $0 >$1']\noutputs "
      "= 1");
  Words solve = solve_command(text("runs.csv"));
  solve[3] = scratch / "u.h5";
  expect_success(run(solve));
  write_case("kind = 'snapshots'\nfile = 'u.h5'");
  expect_success(
      estimate_afresh({"parameter=[{name='b',distribution={kind='uniform',min=0,max=1}},"
                       "{name='a',distribution={kind='uniform',min=0,max=1}}]"}));
  EXPECT_NEAR(read_csv(scratch / "run/sobol.csv", {"total"})(1, 0), 1, 0.01);
}

TEST_F(Tables, SnapshotsThatWereNeverWrittenAreNotZeros) {
  {
    HighFive::File file(scratch / "u.h5", HighFive::File::Create);
    file.createDataSet("parameters", std::vector(16, std::vector{0.1, 0.2, 0.3}));
    HighFive::DataSetCreateProps chunks;
    chunks.add(HighFive::Chunking(8, 1));
    file.createDataSet<double>("solutions", HighFive::DataSpace(16, 1), chunks)
        .select({0, 0}, {8, 1})
        .write(std::vector(8, std::vector{5.0}));
  }
  write_case("kind = 'snapshots'\nfile = 'u.h5'");
  expect_refusal(estimate_afresh(), "never written");
}

TEST_F(Tables, OneFileOfSamplesUnderTwoPathsIsDrawnByRows) {
  scratch.write("s.csv", "a,b\n1,1\n2,2\n3,3\n4,4\n");
  std::filesystem::create_symlink("s.csv", scratch / "link.csv");
  write_case(R"(kind = 'command'
command = ['sh', '-c', 'awk "NR == 2 { a = \$1 } NR == 3 { print (a - \$1) ^ 2 }" $0 >$1']
outputs = ['gap'])");
  expect_success(run(
      command("estimate",
              {formatted("parameter=[{{name='a',distribution={{kind='samples',file='link.csv'}}}},"
                         "{{name='b',distribution={{kind='samples',file='{}'}}}}]",
                         scratch / "s.csv")}),
      2));
  EXPECT_EQ(mean_of("gap"), 0);
}

TEST_F(Tables, ANameThatIsNotUtf8IsRefused) {
  write_snapshots("T (\260C)", "");
  expect_refusal(estimate_afresh(), "not UTF-8");
}

TEST_F(Tables, ATableIsReadWholeOrNotAtAllWhenMemoryIsShort) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer cannot start under ulimit -v";
#endif
  std::ofstream table(scratch / "k.csv");
  table << "k,remark\n";
  // The rows beyond 2^28 bytes raise the mean from 1 to 51.
  for (int i = 0; i < 280'000; ++i)
    table << (i < 270'000 ? "1," : "1401,") << std::string(997, 'x') << '\n';
  table.close();
  const Words arguments =
      with(sampling_from("k.csv"), {"estimate.solves=1024", "estimate.generator=none"});
  const Outcome outcome = run(arguments, 0, {"sh", "-c", "ulimit -v 1000000; exec \"$@\"", "-"});
  if (outcome.status == 0) {
    EXPECT_NEAR(mean_of("q"), 51, 11);
  } else {
    EXPECT_THAT(outcome.error, HasSubstr("memory"));
  }
}

TEST_F(Tables, FewSobolPointsInManyInputsAreRandomDraws) {
  EXPECT_THAT(verdict_on(sampling::unit_points(sampling::Design::sobol, Seed(5), 20, 0, 64)),
              HasSubstr("Snapshots: 64\n"));
}

TEST_F(Tables, SaltellisRowsAreNot) {
  const Matrix<double> base = sampling::unit_points(sampling::Design::sobol, Seed(5), 6, 0, 64);
  Matrix<double> rows(5 * base.rows(), 3);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < 3; ++j)
      rows(i, j) = base(i / 5, i % 5 == j || i % 5 == 3 ? 3 + j : j);
  }
  EXPECT_THAT(verdict_on(rows), HasSubstr("Saltelli"));
}

}  // namespace
}  // namespace ensgen::testing
