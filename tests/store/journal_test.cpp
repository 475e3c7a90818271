#include "store/journal.hpp"

#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "support/files.hpp"

namespace ensgen::store {
namespace {

using ::testing::HasSubstr;

Record entry(std::size_t i) { return {{"values", std::vector<double>(i + 1, 0.5)}}; }
std::string key(std::size_t i) { return "entry/" + std::to_string(i); }

/// The bytes of a journal with three entries, and where each ends.
class ThreeEntries : public ::testing::Test {
 protected:
  ThreeEntries() {
    Journal journal(scratch / "whole");
    start = std::filesystem::file_size(scratch / "whole");
    for (std::size_t i = 0; i < 3; ++i) {
      journal.append(key(i), encode(entry(i)));
      ends.push_back(std::filesystem::file_size(scratch / "whole"));
    }
    bytes = read_text(scratch / "whole");
  }

  /// Opens the content, appends, and opens it again.
  void expect_survivors(const std::string& content,
                        const std::function<bool(std::size_t)>& survives) {
    const std::string path = scratch.write("damaged", content);
    Journal(path).append(key(9), encode(entry(9)));
    const Journal journal(path);
    for (std::size_t i = 0; i < 3; ++i) {
      ASSERT_EQ(journal.contains(key(i)), survives(i)) << "entry " << i;
      if (!survives(i)) continue;
      EXPECT_EQ(journal.read(key(i)), entry(i));
    }
    EXPECT_EQ(journal.read(key(9)), entry(9));
  }

  testing::Scratch scratch;
  std::string bytes;
  std::size_t start = 0;
  std::vector<std::size_t> ends;
};

TEST_F(ThreeEntries, AKillAtAnyByteKeepsEveryFinishedEntry) {
  for (std::size_t size = 0; size <= bytes.size(); ++size) {
    SCOPED_TRACE(size);
    expect_survivors(bytes.substr(0, size), [&](std::size_t i) { return ends[i] <= size; });
  }
}

TEST_F(ThreeEntries, ADamagedByteCostsOnlyItsOwnEntry) {
  for (std::size_t at = start; at < bytes.size(); ++at) {
    SCOPED_TRACE(at);
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] + 1);
    expect_survivors(damaged,
                     [&](std::size_t i) { return at >= ends[i] || (i > 0 && at < ends[i - 1]); });
  }
}

TEST_F(ThreeEntries, ZerosAfterAPowerCutAreDropped) {
  expect_survivors(bytes + std::string(200'000, '\0'), [](std::size_t) { return true; });
}

TEST(Journal, LeavesAForeignFileAlone) {
  const testing::Scratch scratch;
  const std::string path = scratch.write("notes", "my notes");
  EXPECT_THAT(testing::refusal_of([&] { const Journal journal(path); }),
              HasSubstr("not a journal"));
  EXPECT_EQ(read_text(path), "my notes");
}

TEST(Journal, HasOneWriterAtATime) {
  const testing::Scratch scratch;
  const Journal first(scratch / "journal");
  EXPECT_THAT(testing::refusal_of([&] { const Journal second(scratch / "journal"); }),
              HasSubstr("another run"));
}

TEST(Journal, KeepsOneCheckpointATaskUntilItsAnswer) {
  const testing::Scratch scratch;
  const std::string path = scratch / "journal";
  Journal(path).save_checkpoint("task", "early");
  const std::string before = read_text(path);
  Journal(path).save_checkpoint("task", "late");
  EXPECT_EQ(read_text(path), before);

  Journal journal(path);
  EXPECT_EQ(journal.checkpoint("task"), "late");
  EXPECT_EQ(journal.checkpoint("other"), "");
  EXPECT_FALSE(journal.contains("task"));
  journal.append("task", encode(entry(0)));
  EXPECT_FALSE(std::filesystem::exists(path + ".checkpoints"));
}

TEST(Journal, PassesOverACheckpointThatIsCutOrAnotherJournals) {
  const testing::Scratch scratch;
  const std::string path = scratch / "journal";
  Journal(path).save_checkpoint("task", "state");
  std::filesystem::remove(path);
  Journal journal(path);
  EXPECT_EQ(journal.checkpoint("task"), "");

  journal.save_checkpoint("task", "state");
  const std::filesystem::path file = *std::filesystem::directory_iterator(path + ".checkpoints");
  for (std::size_t size = file_size(file); size-- > 0;) {
    resize_file(file, size);
    EXPECT_EQ(journal.checkpoint("task"), "") << size;
  }
}

// An owner on another host holds no flock here, as on a file system without them.
TEST(Lock, AnotherHostKeepsItWhileItWritesAndNoLonger) {
  const testing::Scratch scratch;
  const std::string path = scratch.write("lock", "elsewhere process 7\n");
  {
    const std::jthread owner([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        std::ofstream(path, std::ios::app) << '.';
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
      }
    });
    EXPECT_THAT(testing::refusal_of([&] { const Lock lock(path); }),
                HasSubstr("held by elsewhere process 7"));
  }
  {
    const Lock lock(path, /*silence=*/0.1);
    EXPECT_THAT(read_text(path), ::testing::StartsWith(host_name()));
  }
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST(Lock, AnOwnerThatLostItStopsWritingAndLeavesItAlone) {
  const testing::Scratch scratch;
  const std::string path = scratch / "journal";
  const auto keep_writing = [&] {
    Journal journal(path);
    scratch.write("journal.lock", "elsewhere process 7\n");
    while (true) {
      journal.append(key(0), encode(entry(0)));
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  };
  EXPECT_THAT(keep_writing, ::testing::ThrowsMessage<std::runtime_error>(HasSubstr("has taken")));
  EXPECT_EQ(read_text(path + ".lock"), "elsewhere process 7\n");
}

TEST(Publish, AFailedWriteLeavesTheOldFileAndNoOther) {
  const testing::Scratch scratch;
  const std::string path = scratch.write("result", "old");
  const auto fail = [](std::ostream& out) {
    out << "half" << std::flush;
    throw std::runtime_error("stop");
  };
  EXPECT_THROW(publish_text(path, fail), std::runtime_error);
  EXPECT_EQ(read_text(path), "old");
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(scratch / ".")), 1);
}

TEST(Publish, ItClearsAwayWhatADeadWriterLeftAndNothingElse) {
  const testing::Scratch scratch;
  const std::string dead = scratch.write("result.partial-2147483647@" + host_name(), "half");
  const std::vector others{scratch.write("result.partial", "mine"),
                           scratch.write("result.partial-1@" + host_name(), "alive"),
                           scratch.write("result.partial-2147483647@elsewhere", "recent")};
  publish_text(scratch / "result", [](std::ostream& out) { out << "new"; });
  EXPECT_FALSE(std::filesystem::exists(dead));
  for (const std::string& other : others) EXPECT_TRUE(std::filesystem::exists(other)) << other;
}

TEST_F(ThreeEntries, AKillAtAnyEntryOfAnUpgradeLosesNothing) {
  bytes.replace(0, start, "ensgen journal 1\n");
  const std::string path = scratch.write("old", bytes);
  Journal(path).save_checkpoint("task", encode(entry(7)));
  bytes = read_text(path);
  const auto upgrade = [&](int calls_to_live) {
    Journal(path).upgrade({{"first", entry(5)}}, [&](const std::string& old, Record& record) {
      if (calls_to_live-- == 0) std::raise(SIGKILL);
      record.emplace("more", 1.0);
      return old == key(1) ? std::nullopt : std::optional("new/" + old);
    });
  };
  for (int calls = 0; calls < 4; ++calls) {
    EXPECT_EXIT(upgrade(calls), ::testing::KilledBySignal(SIGKILL), "");
    EXPECT_TRUE(read_text(path) == bytes);
    EXPECT_EQ(decode(Journal(path).checkpoint("task")), entry(7));
  }
  upgrade(4);
  const Journal journal(path);
  EXPECT_EQ(journal.format(), 2);
  EXPECT_THAT(journal.keys(), ::testing::ElementsAre("first", "new/" + key(0), "new/" + key(2),
                                                     "checkpoint/new/task"));
  EXPECT_EQ(journal.read("new/" + key(2)).size(), 2);
  EXPECT_EQ(decode(journal.checkpoint("new/task")).at("values"), entry(7).at("values"));
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(path + ".checkpoints")), 1);
}

}  // namespace
}  // namespace ensgen::store
