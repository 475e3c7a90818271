#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

#include "core/error.hpp"
#include "store/csv_reader.hpp"
#include "store/table.hpp"
#include "support/files.hpp"

namespace ensgen::store {
namespace {

using ::testing::HasSubstr;

NumberTable read(std::string_view text) { return read_columns(text, "p.csv", {"D1", "D2"}); }

TEST(CsvReader, FilesAsPeopleSaveThemReadAlike) {
  for (const char* text : {
           "D1,D2\n0.5,1250\n-3,0.001\n",
           "\ufeffD1,D2\r\n0.5,1250\r\n-3,1E-03",
           "D1,D2\r0.5,1250\r-3,0.001\r",
           "sep=;\nD1;D2\n0,5;1.250\n-3;0,001\n",
           "d1\td2\n.5\t+1250.\n\u22123\t1.0D-3\n",
           "# D1 D2\n  0.5   1250\n# a remark\n-3\t0.001\n",
           "Runs for D1, and more\n\n,,\n D2 , D1 ,\n1250, 0.5,\n,,\n\n0.001, -3,\n",
           "\"D1\",\"D2\"\n\"0,5\",\"1.250,0\"\n\"-3\",\"0,001\"\n",
           ",note,D1 (m/s),D2 [m/s]\n0,\"a, \"\"b\"\"\nc\",0.5,\"1,250\"\n1,5\" pipe,-3,0.001\n",
           "note,D1,D2\n\"open,0.5,1250\n\"again,-3,0.001\n",
           "D1;D2\n0,5;1\u00a0250\n-3;0,001\n",
           "D1|D2\n0.5|1250\nD1|D2\n-3|0.001\n",
       }) {
    EXPECT_EQ(read(text).values, Matrix<double>(2, 2, {0.5, 1250, -3, 0.001})) << text;
  }
}

TEST(CsvReader, ALoneColumnMayHaveEitherMark) {
  EXPECT_EQ(read_columns("D1\n0,5\n", "p.csv", {"D1"}).values(0, 0), 0.5);
  EXPECT_EQ(read_columns("D1\n1.125\n", "p.csv", {"D1"}).values(0, 0), 1.125);
}

TEST(CsvReader, RefusalsNameTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no header row names the columns D1, D2"},
      {"1,2\n3,4\n", "no header row"},
      {"title\nD1,D3\n1,2\n", "p.csv:2: the header lacks D2"},
      {"D1,D2,d1\n1,2,3\n", "p.csv:1: two columns are named D1"},
      {"D1,D2\n", "no rows"},
      {"D1,D2\n1,2\n\n3\n", "p.csv:4: D2 is empty"},
      {"D1,D2\n0,5,0,25\n", "p.csv:2: this row has 4 cells"},
      {"id D1 D2 z\n1 2 3\n", "p.csv:2: this row has 3 cells"},
      {"D1,D2\n1,nan\n", "p.csv:2: D2 is `nan`"},
      {"D1,D2\n1,1e999\n", "p.csv:2: D2 is `1e999`"},
      {"D1,D2\n1,2\n#N/A,2\n", "p.csv:3: D1 is `#N/A`"},
      {"D1,D2\n1,--2\n", "p.csv:2: D2 is `--2`"},
      {"D1;D2\n1,250;2\n", "p.csv:2: `1,250` may have decimals or grouped thousands"},
      {"D1;D2\n1.250;2\n", "p.csv:2: `1.250` may have decimals or grouped thousands"},
      {"D1;D2\n0,5;0.25\n", "p.csv:2: D2 is `0.25`, but other numbers have `,`"},
      {std::string("D\0001\0", 4), "UTF-8"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT(testing::refusal_of([&] { read(each.first); }), HasSubstr(each.second));
  }
}

TEST(CsvReader, RandomTextGivesFiniteNumbersOrARefusal) {
  const std::string letters = "0123456789..,,;;\n\n\r\t \"#-eD";
  std::size_t accepted = 0;
  for (unsigned seed = 0; seed < 5000; ++seed) {
    std::mt19937 random(seed);
    std::string text = "D1,D2\n0.5,12\n";
    for (auto edits = random() % 6; edits > 0; --edits) {
      text.insert(random() % (text.size() + 1), 1, letters[random() % letters.size()]);
    }
    testing::refusal_of([&] {
      const NumberTable table = read(text);
      for (const double value : table.values.values()) EXPECT_TRUE(std::isfinite(value));
      ++accepted;
    });
  }
  EXPECT_GT(accepted, 1000U);
}

TEST(CsvWriter, AnyFiniteNumberReadsBackExactly) {
  std::vector<double> values;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    const auto value = std::bit_cast<double>(std::mt19937_64(seed)());
    if (std::isfinite(value)) values.push_back(value);
  }
  const testing::Scratch scratch;
  write_csv(scratch / "t.csv",
            {{"a", values}, {"b", std::vector<std::string>(values.size(), "x")}});
  EXPECT_EQ(testing::read_csv(scratch / "t.csv", {"a"}), Matrix<double>(values.size(), 1, values));
}

}  // namespace
}  // namespace ensgen::store
