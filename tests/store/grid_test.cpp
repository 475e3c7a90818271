#include <gmock/gmock.h>

#include "store/grid_reader.hpp"
#include "store/hdf5_reader.hpp"
#include "store/hdf5_writer.hpp"
#include "support/files.hpp"

namespace ensgen::store {
namespace {

using ::testing::HasSubstr;

TEST(Grid, EveryWayOfSavingItGivesTheSameNumbers) {
  for (const std::string_view text : {
           "0.5,0.25,0\n1,2,3.5\n",
           "\ufeff0.5, 0.25, 0\r\n\r\n1, 2, 3.5",
           "0,5;0,25;0;\n1;2;3,5;\n;;;\n",
           "0.5\t0.25\t0\n1\t2\t3.5\n",
           "  5e-1   2.5E-01 0\n 1 2 3.5\n",
           "0,5 0,25 0\n1 2 3,5\n",
           "\"0,5\",\"0,25\",\"0\"\n\"1\",\"2\",\"3,5\"\n",
           "Masses of run 7\n\n# by y\nleft,middle,right\n0.5,0.25,0\n1,2,3.5\n",
           ",0,1,2\n0,0.5,0.25,0\n1,1,2,3.5\n",
           "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0.5,0.25,0\n\"2\",1,2,3.5\n",
           "\"V1\",\"V2\",\"V3\"\n1,0.5,0.25,0\n2,1,2,3.5\n",
           "row,0,1,2\nr1,0.5,0.25,0\nr2,1,2,3.5\n",
           "y,0.2,0.5,0.8\n0.25,0.5,0.25,0\n0.75,1,2,3.5\n",
           "low,0.5,0.25,0\nhigh,1,2,3.5\n",
           ",,,\n,0.5,0.25,0\n,1,2,3.5\n",
       }) {
    EXPECT_EQ(read_grid(text, "g.csv"), Matrix<double>(2, 3, {0.5, 0.25, 0, 1, 2, 3.5})) << text;
  }
}

TEST(Grid, OneRowOrColumn) {
  for (const std::string_view text :
       {"0.05\n0.95\n", "mass\n0,05\n0,95\n", "x,mass\n0.25,0.05\n0.75,0.95\n"}) {
    EXPECT_EQ(read_grid(text, "g.csv"), Matrix<double>(2, 1, {0.05, 0.95})) << text;
  }
  EXPECT_EQ(read_grid("0,1,2\n", "g.csv"), Matrix<double>(1, 3, {0, 1, 2}));
  EXPECT_EQ(read_grid("0,1\n0,0\n", "g.csv"), Matrix<double>(2, 2, {0, 1, 0, 0}));
  EXPECT_EQ(read_grid("bin,count\n1,9\n2,0\n3,4\n", "g.csv"), Matrix<double>(3, 1, {9, 0, 4}));
  EXPECT_EQ(read_grid("7", "g.csv"), Matrix<double>(1, 1, {7}));
}

TEST(Grid, WhatIsUnclearIsRefusedByItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "is empty"},
      {"a,b\n", "is empty"},
      {"1,2\n3\n", "g.csv:2: this row has 1 cells"},
      {"1,2,3\n4,,6\n", "g.csv:2: column 2 is empty"},
      {",2,7\n4,5,6\n", "g.csv:1: column 1 is empty"},
      {"nan\n1\n", "g.csv:1: column 1 is `nan`"},
      {"1e999\n1\n", "g.csv:1: column 1 is `1e999`"},
      {"#N/A,#N/A\n1,2\n", "g.csv:1: column 1"},
      {"1,2\n3,-inf\n", "g.csv:2: column 2 is `-inf`"},
      {"oops,2\n3,4\n", "g.csv:1: column 1 is `oops`"},
      {"0,25\n0,5\n0,25\n", "two columns, or one with decimal commas"},
      {"0,1,2\n0.1,0.2,0.3\n", "masses or a header"},
      {"0,1,2\n5,0,0\n", "masses or a header"},
      {"1,2\n0.5,0.25\n", "masses or a header"},
      {"0\n1.0\n0.0\n", "masses or a header"},
      {"0,.5,.1\n1,.2,.7\n2,.9,.1\n3,.4,.4\n", "first column may be masses or coordinates"},
      {"0.1,0.3,0.5,0.7\n4,1,5,2\n", "row may be masses or coordinates"},
      {"a,b,Total\n1,5,6\n3,1,4\n", "column of totals"},
      {"a,1,5\nb,3,1\nTotal,4,6\n", "row of totals"},
      {"x,y,mass\n0,0,1\n0,1,1\n", "a list of points"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(testing::refusal_of([&] { read_grid(entry.first, "g.csv"); }),
                HasSubstr(entry.second));
  }
}

TEST(Hdf5, RecordsAndGridsReadBack) {
  const testing::Scratch scratch;
  const Record record{{"name", "text"},
                      {"count", std::int64_t{3}},
                      {"inner/real", 0.5},
                      {"inner/line", std::vector{1.0, 2.0}},
                      {"single", Matrix<float>(2, 1, {0.25, 3})}};
  write_hdf5(scratch / "all.h5", [&](Hdf5Writer& file) { file.write("group", record); });
  EXPECT_EQ(Hdf5Reader(scratch / "all.h5").read("group"), record);
  EXPECT_EQ(read_grid_file(scratch / "all.h5:/group/single"), Matrix<double>(2, 1, {0.25, 3}));
  EXPECT_THAT(testing::refusal_of([&] { read_grid_file(scratch / "all.h5"); }),
              HasSubstr("all.h5:/group/inner/line"));

  write_hdf5(scratch / "one.H5",
             [&](Hdf5Writer& file) { file.write("", subrecord(record, "inner")); });
  EXPECT_EQ(read_grid_file(scratch / "one.H5"), Matrix<double>(1, 2, {1, 2}));
  EXPECT_THAT(testing::refusal_of([&] { read_grid_file(scratch.write("text.h5", "1,2")); }),
              HasSubstr("cannot read"));
}

}  // namespace
}  // namespace ensgen::store
