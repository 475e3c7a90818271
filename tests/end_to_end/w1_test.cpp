
#include <highfive/H5File.hpp>
#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "end_to_end/program.hpp"
#include "store/files.hpp"

namespace ensgen::testing {
namespace {

using ::testing::HasSubstr;
using Rows = std::vector<std::vector<double>>;

class W1 : public ::testing::Test {
 protected:
  static Words stored(const std::string& name, const Words& options = {}) {
    const std::string stem = source_file("tests/data/w1/" + name);
    Words words{"w1", stem + "_a.csv", stem + "_b.csv"};
    words.insert(words.end(), options.begin(), options.end());
    return words;
  }

  std::string grid_file(const std::string& name, const std::vector<double>& field) const {
    std::string text;
    for (std::size_t node = 0; node < field.size(); ++node) {
      text += formatted("{}{}", std::max(field[node], 0.0), node % 10 == 9 ? '\n' : ',');
    }
    return scratch.write(name, text);
  }

  Words study(const std::string& folder, const Words& settings) const {
    const Words small{"problem.mesh.cells=9", "generator.beta-vae.epochs=40",
                      "study={sizes=[64],datasets=1,repetitions=2,generated=500,reference=1024}"};
    return with(with({"study", source_file("jobs/quick.toml"), "--out", scratch / folder}, small),
                settings);
  }

  nlohmann::json errors(const std::string& folder) const {
    return nlohmann::json::parse(store::read_text(scratch / (folder + "/summary.json")))["errors"];
  }

  Scratch scratch;
};

TEST_F(W1, PrintsOneObjectAndWritesTheFields) {
  const Outcome outcome = run(stored("bump_axis", {"--json", "--out", scratch / "f.h5"}), 2);
  expect_success(outcome);
  const nlohmann::json found = nlohmann::json::parse(outcome.out);
  EXPECT_TRUE(found["lower"] <= 0.299990741 && 0.299990741 <= found["upper"]);
  EXPECT_NEAR(found["distance"], 0.3, 1e-4);
  EXPECT_TRUE(found["iterations"] > 0 && found["seconds"] > 0);
  EXPECT_THAT(run(stored("bump_axis", {"--out", scratch / "f.csv"})).out,
              HasSubstr("grid problem"));
  const Matrix<double> table = read_csv(scratch / "f.csv", {"x", "y", "density"});
  EXPECT_EQ(table.row(22 * 11 + 5)[0], 0.25);
  EXPECT_EQ(table(22 * 11 + 5, 2),
            HighFive::File(scratch / "f.h5").getDataSet("density").read<Rows>()[11][5]);

  const Outcome circle = run(stored("sine_circle", {"--periodic", "--method=Fourier", "--json"}));
  EXPECT_NEAR(nlohmann::json::parse(circle.out)["distance"], 0.101321, 1e-4);
  EXPECT_FALSE(nlohmann::json::parse(circle.out).contains("lower"));
}

TEST_F(W1, MassesAreScaledAndARowMatchesAColumn) {
  const Outcome outcome = run({"w1", scratch.write("a b.csv", "1e308,1e308,0,0"),
                               scratch.write("b.csv", "0\n0\n5e-324\n5e-324\n"), "--json"});
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["distance"], 0.5);
}

TEST_F(W1, FailureToConvergeExitsWithThree) {
  const Outcome outcome = run(stored("eight_points", {"--tolerance", "1e-17", "--json"}));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["converged"], false);
  EXPECT_THAT(outcome.error, HasSubstr("above the tolerance"));
}

TEST_F(W1, BadGridsAndOptionsAreRefused) {
  const std::string good = scratch.write("good.csv", "1,2,3\n4,5,6\n");
  const auto against = [&](const std::string& text) {
    return run({"w1", good, scratch.write("bad.csv", text)});
  };
  expect_refusal(against("1,2,3\n4,5,-6\n"), "bad.csv: the cell in row 2, column 3 is -6");
  expect_refusal(against("1,nan,3\n4,5,6\n"), "bad.csv:1: column 2 is `nan`");
  expect_refusal(against("0,0,0\n0,0,0\n"), "bad.csv is empty");
  expect_refusal(against("\n"), "bad.csv is empty");
  expect_refusal(against("1,2\n3,4\n5,6\n"), "is 3 x 2");
  expect_refusal(run({"w1", good}), "two grids");
  expect_refusal(run({"w1", good, good, "--out", good}), "would overwrite");
  expect_refusal(run({"w1", good, good, "--modes", "8"}), "--method fourier");
  expect_refusal(run({"w1", good, good, "--method", "fourier", "--modes", "999"}), "at most 80");
  expect_refusal(run({"w1", good, good, "--tolerance", "nan"}), "--tolerance");
}

TEST_F(W1, AStudysDistanceIsTheCommandsWithEachMethod) {
  for (const std::string method : {"grid", "fourier"}) {
    expect_success(run(study("run", {"study.w1=" + method}), 3));
    const HighFive::File file(scratch / "run/results.h5");
    const Rows means =
        file.getDataSet("models/beta-vae/size-64/dataset-1/ensembles/mean").read<Rows>();
    const auto reference = file.getDataSet("reference/mean").read<std::vector<double>>();
    const Outcome outcome = run({"w1", grid_file("a.csv", means[1]), grid_file("b.csv", reference),
                                 "--json", "--method", method});
    const double distance = nlohmann::json::parse(outcome.out)["distance"];
    EXPECT_NEAR(read_csv(scratch / "run/errors.csv", {"w1_mean"})(2, 0) / distance, 1, 1e-12);
  }
}

TEST_F(W1, DistancesOfQuantitiesExposeACollapse) {
  const Words settings{"study.quantities={a={kind='point',at=[0.5,0.2]},b={kind='integral'}}",
                       "study.generators=['beta-vae','minimal-residual','none']",
                       "estimate.generated=4096", "generator.beta-vae.beta=100"};
  for (const int ranks : {1, 3}) expect_success(run(study(std::to_string(ranks), settings), ranks));
  EXPECT_EQ(store::read_text(scratch / "1/errors.csv"), store::read_text(scratch / "3/errors.csv"));
  const nlohmann::json rows = errors("1");
  for (const char* distance : {"w1_scalar", "w1_pair"}) {
    const double solves = rows[0][distance];
    EXPECT_GT(rows[1][distance], 3 * solves);
    EXPECT_LT(rows[2][distance], solves / 2);
    EXPECT_LT(rows[3][distance], 2 * solves);
  }
  expect_refusal(run(study("no", {"study.quantities.f={kind='flux',boundary='left'}"})), "flux");
}

TEST_F(W1, BothAutoencodersLearnFromTheLoss) {
  expect_success(run(
      study("run",
            {"study.generators=['beta-vae','cvae']", "estimate.generated=2048",
             "generator.beta-vae={loss='w1',epochs=100}", "generator.cvae={loss='w1',epochs=40}"}),
      2));
  const HighFive::File file(scratch / "run/results.h5");
  for (const char* name : {"beta-vae", "cvae"}) {
    const auto losses =
        file.getDataSet(
                formatted("models/{}/size-64/dataset-1/history/training/reconstruction", name))
            .read<std::vector<double>>();
    EXPECT_LT(losses.back(), losses.front() / 4) << name;
  }
  EXPECT_NEAR(errors("run")[1]["spread_ratio"], 1, 0.2);
}

}  // namespace
}  // namespace ensgen::testing
