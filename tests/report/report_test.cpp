#include "report/report.hpp"

#include <filesystem>

#include <gmock/gmock.h>

#include "report/chart.hpp"
#include "report/raster.hpp"
#include "report/wording.hpp"
#include "store/files.hpp"
#include "store/hdf5_writer.hpp"
#include "support/files.hpp"

namespace ensgen::report {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

TEST(Wording, EscapesMarkupAndWhatXmlForbids) {
  EXPECT_EQ(escaped("<a b=\"é\">&'"), "&lt;a b=&quot;é&quot;&gt;&amp;&#39;");
  EXPECT_EQ(escaped("a\x1b-\xff-\xe2\x82"), "a\uFFFD-\uFFFD-\uFFFD\uFFFD");
}

TEST(Wording, ShortensBetweenLettersAndKeepsBothEnds) {
  EXPECT_EQ(shortened("abc", 5), "abc");
  EXPECT_EQ(shortened("αβγδεζηθ", 4.5), "αβ…ηθ");
}

TEST(Wording, RoundsForReading) {
  EXPECT_EQ(rounded(-0.012345), "−0.0123");
  EXPECT_EQ(rounded(0.9996), "1.00");
  EXPECT_EQ(rounded(4.5e-7, 2), "4.5×10⁻⁷");
  EXPECT_EQ(rounded_within(1.1003019, 0.0052), "1.1003");
  EXPECT_EQ(roughly(148094), "150,000");
}

Texts labels_of(Spacing spacing, Range range) {
  const Scale scale({.spacing = spacing, .range = range}, 160);
  Texts labels;
  for (const Tick& tick : scale.ticks()) {
    if (!tick.label.empty()) labels.push_back(tick.label);
  }
  return labels;
}

TEST(Scale, TicksAtRoundNumbers) {
  EXPECT_THAT(labels_of(Spacing::linear, {-0.7, 1}), ElementsAre("−0.5", "0", "0.5", "1.0"));
  EXPECT_THAT(labels_of(Spacing::linear, {0, 1.6e-4}),
              ElementsAre("0", "0.00005", "0.00010", "0.00015"));
  EXPECT_THAT(labels_of(Spacing::whole, {1, 2}), ElementsAre("1", "2"));
  EXPECT_THAT(labels_of(Spacing::logarithmic, {5e-4, 0.3}), ElementsAre("10⁻³", "10⁻²", "10⁻¹"));
  EXPECT_THAT(labels_of(Spacing::linear, {7, 7 + 1e-15}), ElementsAre("6.5", "7.0", "7.5"));
}

TEST(Histogram, IsADensity) {
  const Chart chart = histogram("", {{"", 1, {0, 1, 1, 10}}});
  EXPECT_THAT(chart.series.at(0).x, ElementsAre(0, 0, 2, 2, 4, 4, 6, 6, 8, 8, 10, 10));
  EXPECT_THAT(chart.series.at(0).y, ElementsAre(0, .375, .375, 0, 0, 0, 0, 0, 0, .125, .125, 0));
}

/// With this range, a pixel is the whole part of its value.
Numbers pixels_of(const Raster& raster, const Numbers& field) {
  const Matrix<std::uint8_t> picture = raster.paint(field, {0, Raster::unknown});
  return {picture.values().begin(), picture.values().end()};
}

constexpr double outside = Raster::outside;

TEST(Raster, InterpolatesWithYUpwards) {
  const Mesh triangle{{3, 2, {0, 0, 1, 0, 0, 1}}, {1, 3, {0, 1, 2}}};
  EXPECT_THAT(pixels_of(Raster(triangle, 2), {0.5, 4.5, 40.5}), ElementsAre(31, outside, 11, 13));
  const Mesh grid{{4, 2, {0, 0, 1, 0, 0, 1, 1, 1}}, {}, {2, 2}};
  EXPECT_THAT(pixels_of(Raster(grid, 2), {0.5, 4.5, 40.5, 44.5}), ElementsAre(31, 33, 11, 13));
}

TEST(Raster, CutsASolidThroughItsMiddle) {
  // The cut is a square standing on its corner, and the field is 8x + 80y + 20z + 0.5.
  const Mesh wedge{{4, 3, {0, 0, 0, 1, 1, 0, 1, 0, 1, 0, 1, 1}}, {1, 4, {0, 1, 2, 3}}};
  const Raster raster(wedge, 4);
  EXPECT_EQ(raster.level(), 0.5);
  EXPECT_THAT(pixels_of(raster, {0.5, 88.5, 28.5, 100.5}),
              ElementsAre(outside, 83, 85, outside, 61, 63, 65, 67, 41, 43, 45, 47, outside, 23, 25,
                          outside));
}

class Report : public ::testing::Test {
 protected:
  void write_estimate(const Record& statistics) const {
    store::write_hdf5(folder / "results.h5", [&](store::Hdf5Writer& file) {
      file.write("", Record{{"coordinates", Matrix<double>(2, 1, {0, 1})}});
      file.write("statistics", statistics);
    });
    folder.write("summary.json", R"({"solves": 1024, "solves_failed": 1, "confidence": 0.9,
        "mean_halfwidth": 0.25, "monte_carlo_solves": 54321})");
  }

  std::string page() const {
    write_report(folder / "");
    return store::read_text(folder / "report.html");
  }

  std::string refusal() const {
    return testing::refusal_of([&] { write_report(folder / ""); });
  }

  testing::Scratch folder;
};

TEST_F(Report, OpensWithTheAnswer) {
  write_estimate({{"mean", Numbers{1, 7}}});
  EXPECT_THAT(page(), HasSubstr("is 5.00 ± 0.25 at 90% confidence, from 1,024 solves (1 failed "
                                "solve left out); Monte Carlo would have needed about 54,000."));
}

TEST_F(Report, LeavesDivergedEnsemblesOutOfAStudysAnswer) {
  store::write_hdf5(folder / "results.h5", [](store::Hdf5Writer& file) {
    file.write("", Record{{"coordinates", Matrix<double>(1, 0)}, {"reference/std", Numbers{3}}});
    file.write("errors", store::Table{{"generator", Texts{"monte-carlo", "gan", "gan", "gan"}},
                                      {"size", Numbers{9, 9, 9, 9}},
                                      {"mean_error", Numbers{1, 0.7, 1e9, 0.1}},
                                      {"spread_ratio", Numbers{1, 1, 1e9, 1}}});
  });
  folder.write("summary.json", R"({"solves": 127, "errors": [
      {"generator": "monte-carlo", "size": 9, "mean_error": 1, "ensembles_diverged": 0},
      {"generator": "gan", "size": 9, "mean_error": 0.5, "ensembles_diverged": 1}]})");
  const std::string html = page();
  EXPECT_THAT(html, HasSubstr("error of 0.50 (0.10 to 0.70 over 2 ensembles); Monte Carlo has 1.0, "
                              "and would have needed about 36 solves"));
  EXPECT_THAT(html, HasSubstr("left out: 1 of gan at N = 9."));
}

TEST_F(Report, RemovesOnlyItsOwnStaleFigures) {
  const Numbers values{1, 7};
  write_estimate({{"mean", values}, {"q0.5", values}, {"q0.5_low", values}});
  EXPECT_THAT(page(), HasSubstr("figures/quantiles.svg"));
  std::filesystem::copy(folder / "figures/quantiles.svg", folder / "figures/kept.svg");

  write_estimate({{"mean", values}});
  EXPECT_THAT(page(), Not(HasSubstr("figures/quantiles.svg")));
  EXPECT_FALSE(std::filesystem::exists(folder / "figures/quantiles.svg"));
  EXPECT_TRUE(std::filesystem::exists(folder / "figures/kept.svg"));
}

TEST_F(Report, RefusesWhatIsNoFinishedRun) {
  EXPECT_THAT(refusal(), HasSubstr("it has no results.h5"));
  write_estimate({{"mean", Numbers{1, 2, 3}}});
  EXPECT_THAT(refusal(), HasSubstr("statistics/mean does not fit"));
  folder.write("summary.json", "{");
  EXPECT_THAT(refusal(), HasSubstr("summary.json is not the summary of a run"));
}

}  // namespace
}  // namespace ensgen::report
