#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

#include "core/error.hpp"
#include "core/format.hpp"
#include "store/csv_reader.hpp"
#include "store/table.hpp"
#include "support/files.hpp"

namespace ensgen::store {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using Names = std::vector<std::string>;

Matrix<double> read(std::string_view text, const Names& names = {"D1", "D2"}) {
  return TextTable(text, "p.csv", names).numbers();
}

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
           "| D1 | D2 |\n|---|--:|\n| 0.5 | 1250 |\n| -3 | 0.001 |\n",
           "```\nD1,D2\n0.5,1250\n-3,0.001\n```\n",
           "# D1,D2\n0.5 1250\n-3 0.001\n",
           "# D1 D2\n0.5,1250\n-3,0.001\n",
           "D1 D2\n0.5\t1250\n-3\t0.001\n",
           "\"D1\" \"D2\"\n\"1\" 0.5 1250\n\"2\" -3 0.001\n",
           "% Model: a.mph\n% Nodes: 2\n% D1 (W/(m K))   D2 (m)\n0.5   1250\n-3   0.001\n",
           "%eval_id interface D1 D2\n1 NO_ID 0.5 1250\n2 NO_ID -3 0.1-002\n",
           "#\tD1\tD2\tnote\n1\t0.5\t1250\t\n2\t-3\t0.001\t\n",
           "D1,D2,v\n0.5,1250,[1 2 3 4 5]\n-3,0.001,[1 2 3 4 5]\n",
           "D1\tD2\tv\n0.5\t1250\t1,2,3,4,5\n-3\t0.001\t1,2,3,4,5\n",
           "\"D1\" \"D2\" \"s\"\n\"3\" 0.5 1250 \"a\"\n\"7\" -3 0.001 \"b\"\n",
           "    D1     D2\n0  0.5   1250\n1   -3  0.001\n",
           "D1,D2\n[1],[GPa]\n0.5,1250\n-3,0.001\n",
           "D1,D2\n# D2 D1\n0.5,1250\n-3,0.001\n",
           "D1,D2,note\n0.5,1250,run 1 of 2 at 3 bar\n-3,0.001,run 2 of 2 at 3 bar\n",
           "id,D1,D2\n1,0.5,1250\n#2,9,9\n3,-3,0.001\nTotal,-2.5,1250.001\nSource: the lab\n",
           "id,D1,D2\n#1,0.5,1250\n#2,-3,0.001\n",
           "D1 (\260C),D2\n0.5,1250\n-3,0.001\n",
       }) {
    EXPECT_EQ(read(text), Matrix<double>(2, 2, {0.5, 1250, -3, 0.001})) << text;
  }
}

TEST(CsvReader, ALoneColumnMayHaveEitherMark) {
  EXPECT_EQ(read("D1\n0,5\n", {"D1"})(0, 0), 0.5);
  EXPECT_EQ(read("D1\n1.125\n", {"D1"})(0, 0), 1.125);
  EXPECT_EQ(read("Runs, 2024\nD1 (m, s)\n1,95\n2,80\n", {"D1"})(0, 0), 1.95);
  EXPECT_EQ(read("D1 (m),D2 (m)\n1,95\n2,80\n", {"D1"})(0, 0), 1);
}

TEST(CsvReader, OtherColumnsShowADecimalMarkButNeverGroupedThousands) {
  EXPECT_EQ(read("D1;D2\n1,250;0,5\n", {"D1"})(0, 0), 1.25);
  EXPECT_EQ(read("D1;D2\n1.250;0.5\n", {"D1"})(0, 0), 1.25);
  for (const char* text : {"D1\tD2\n1.250\t0,5\n", "D1;version\n1,125;2.1\n"})
    EXPECT_THAT(testing::refusal_of([&] { read(text, {"D1"}); }), HasSubstr("grouped thousands"));
}

TEST(CsvReader, AUnitIsNotTakenForAName) {
  for (const char* text :
       {"T,k\nK,W/mK\n300,2\n", "# T k\n# K W/mK\n300 2\n", "T,k\n[K],[W]\n300,2\n"})
    EXPECT_EQ(read(text, {"k"})(0, 0), 2) << text;
  EXPECT_THAT(testing::refusal_of([&] { read("T,k\nK,W\n300,2\n", {"k"}); }),
              HasSubstr("both be the header"));
  EXPECT_THAT(testing::refusal_of([&] { read("k\n0,15\n1,20\n2,35\n", {"k"}); }),
              HasSubstr("row numbers"));
}

TEST(CsvReader, ARowThatSumsUpOthersIsNoSample) {
  for (const char* rest : {"Mean,3\nStd. Dev.,2\n", "Subtotal,12\n5,1\n", ",12\n"}) {
    const std::string text = std::string("id,k\n1,1\n2,2\n3,3\n4,6\n") + rest;
    EXPECT_THAT(
        testing::refusal_of([&] { TextTable(text, "p.csv", Names{"k"}).refuse_summaries(); }),
        HasSubstr("p.csv:6: "));
  }
}

TEST(CsvReader, AFullNameWinsAndMustBeThereInFull) {
  const auto first_row = [](const std::string& header, const Names& names) {
    const Matrix<double> values = read(header + "\n1,2\n", names);
    return std::vector(values.values().begin(), values.values().end());
  };
  EXPECT_THAT(first_row("k[1],k[2]", {"K[2]", "k[1]"}), ElementsAre(2, 1));
  EXPECT_THAT(first_row("K (old),K", {"K"}), ElementsAre(2));
  EXPECT_THAT(first_row("T,t (s)", {"t", "T"}), ElementsAre(2, 1));
  EXPECT_THAT(first_row("T (in) [K],T(out) [K]", {"T (out)"}), ElementsAre(2));
  const auto refusal = [&](const std::string& header, const Names& names) {
    return testing::refusal_of([&] { first_row(header, names); });
  };
  EXPECT_THAT(refusal("T (inlet),x", {"T (outlet)", "x"}), HasSubstr("lacks T (outlet)"));
  EXPECT_THAT(refusal("T,x", {"T (outlet)"}), HasSubstr("one has T, x"));
  EXPECT_THAT(refusal("T,x", {"T", "t"}), HasSubstr("lacks t"));
  EXPECT_THAT(refusal("k[1],k[2]", {"k"}), HasSubstr("two columns"));
  EXPECT_THAT(refusal("K (m/s),k (old)", {"k"}), HasSubstr("two columns"));
  EXPECT_THAT(refusal("k max,x", {"k"}), HasSubstr("no header"));
  EXPECT_THAT(refusal("T (\xb0"
                      "C),x",
                      {"T (°C)"}),
              HasSubstr("not UTF-8"));
}

/// One table, in a random one of the ways that people and programs save it.
class SavedTable {
 public:
  explicit SavedTable(unsigned seed) : random_(seed) {
    separator_ = pick({",", ";", "\t", "|", " ", "   ", ", "});
    comma_ = chance();
    whole_ = random_() % 4 == 0;
    wanted = chance() ? Names{"k"} : Names{"k[2]", "k", "T (out)"};
    Names names = wanted;
    for (const char* other : {"k[1]", "k (old)", "T (in)", "k2", "kk", "note"}) {
      if (random_() % 3 == 0) names.emplace_back(other);
    }
    std::ranges::shuffle(names, random_);
    text = pick({"", "\ufeff", "k\n", "Values of k, run 7\n\n", "Samples: 5\nk;conductivity\n"});
    write_header(names);
    if (random_() % 4 == 0) write_row(Names(names.size(), pick({"m/d", "[m]", "1/s", "-"})));
    values = {5, wanted.size()};
    for (std::size_t i = 0; i < values.rows(); ++i) write_sample(i, names);
  }

  Names wanted;
  Matrix<double> values;
  std::string text;

 private:
  bool chance() { return random_() % 2 == 0; }
  std::string pick(const Names& choices) { return choices[random_() % choices.size()]; }

  void write_row(const Names& cells) {
    for (std::size_t j = 0; j < cells.size(); ++j) {
      const bool quoted = cells.size() > 1 && separator_[0] == ',' && cells[j].contains(',');
      text += (j > 0 ? separator_ : "") + (quoted ? '"' + cells[j] + '"' : cells[j]);
    }
    text += pick({"\n", "\n", "\r\n", "\n\n"});
  }

  void write_header(Names names) {
    for (std::string& name : names) {
      if (random_() % 4 == 0) name[0] = static_cast<char>(std::toupper(name[0]));
      name += pick({"", "", " (m/d)", " [deg C]", "(kg, dry)"});
    }
    if (!names[0].ends_with("dry)")) text += pick({"", "", "# ", "%", "%   "});
    write_row(names);
  }

  void write_sample(std::size_t row, const Names& names) {
    Names cells;
    for (const std::string& name : names) {
      const double value = static_cast<double>(1 + random_() % 999) / (whole_ ? 1 : 4);
      std::string cell = chance() || whole_ ? formatted("{}", value) : formatted("{:.6E}", value);
      if (comma_) std::ranges::replace(cell, '.', ',');
      cells.push_back(name == "note" ? "fine" : cell);
      const auto j = static_cast<std::size_t>(std::ranges::find(wanted, name) - wanted.begin());
      if (j < wanted.size()) values(row, j) = value;
    }
    write_row(cells);
  }

  std::mt19937 random_;
  std::string separator_;
  bool comma_;
  bool whole_;
};

TEST(CsvReader, OneTableSavedInManyWaysGivesOneResultOrNamesTheCause) {
  std::size_t right = 0;
  for (unsigned seed = 0; seed < 5000; ++seed) {
    const SavedTable saved(seed);
    const std::string refusal = testing::refusal_of(
        [&] { EXPECT_EQ(read(saved.text, saved.wanted), saved.values) << saved.text; });
    right += refusal == "not refused" ? 1 : 0;
    // With `k (m/d)` beside `k (old)`, nothing tells which is k.
    EXPECT_THAT(refusal, ::testing::AnyOf("not refused", HasSubstr("two columns are named k:"),
                                          HasSubstr("both be the header")))
        << saved.text;
  }
  EXPECT_GT(right, 3000U);
}

TEST(CsvReader, RefusalsNameTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no header row names the columns D1, D2"},
      {"1,2\n3,4\n", "no header row"},
      {"title\nD1,D3\n1,2\n", "p.csv:2: the header lacks D2"},
      {"D1,D2,D1\n1,2,3\n", "p.csv:1: two columns are named D1"},
      {"D1,D2\n", "no rows"},
      {"D1,D2\n1,2\n\n3\n", "p.csv:4: D2 is empty"},
      {"D1,D2\n0,5,0,25\n", "p.csv:2: this row has 4 cells"},
      {"id D1 D2 z\n1 2 3\n", "p.csv:2: this row has 3 cells"},
      {"D1,D2\n1,nan\n", "p.csv:2: D2 is `nan`"},
      {"D1,D2\n1,1e999\n", "p.csv:2: D2 is `1e999`"},
      {"D1,D2\n1,2\n#N/A,2\n", "p.csv:3: D1 is `#N/A`"},
      {"D1,D2\n1,2\nfailed,failed\n3,4\n", "p.csv:3: D1 is `failed`"},
      {"D1,D2\n1.5%,n/a\n3,4\n", "p.csv:2: D1 is `1.5%`"},
      {"D1,D2,z\n1,1,m\n3,4,5\n", "p.csv:2: this row has words among its numbers"},
      {"# D1 D2\n1 2\n# D2 D1\n4 3\n", "p.csv:3: this row repeats the header"},
      {"D1,D2\n1 m,<2\n3,4\n", "p.csv:2: D1 is `1 m`"},
      {"D1,D2\nerror,error\n3,4\n", "p.csv:2: D1 is `error`"},
      {"c,D1,D2\n#f00,1,2\nred,3,4\n", "p.csv:2: this row may be commented out"},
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
      const Matrix<double> table = read(text);
      for (const double value : table.values()) EXPECT_TRUE(std::isfinite(value));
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
