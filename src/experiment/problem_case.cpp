#include "experiment/problem_case.hpp"

#include <utility>

#include "experiment/memory.hpp"

namespace ensgen::experiment {

CaseFiles::CaseFiles(Settings& root, std::filesystem::path folder, const Record* stored)
    : root_(&root), folder_(std::move(folder)), stored_(stored) {
  if (!root.has("folder")) return;
  folder_ = root.text("folder", required);
  if (folder_.is_relative()) root.refuse("folder", "must be a full path");
}

std::filesystem::path CaseFiles::folder() {
  folder_ = absolute(folder_ / ".").lexically_normal();
  root_->text("folder", folder_.string());
  return folder_;
}

std::filesystem::path CaseFiles::path(const std::string& name) {
  std::filesystem::path full = folder() / name;
  if (std::error_code absent; are_at_hand() && is_regular_file(full, absent)) {
    require_memory(3 * static_cast<double>(file_size(full)), "reading " + full.string());
  }
  inputs.push_back(full);
  return full;
}

Record CaseFiles::content(const std::string& group, const std::function<Record()>& read) {
  Record found = are_at_hand() ? read() : subrecord(*stored_, group);
  nest(data, group, found);
  return found;
}

std::uint64_t digest_of(std::string_view bytes) {
  Seed digest(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    bytes.copy(reinterpret_cast<char*>(&word), sizeof word, at);
    digest = digest.child(word);
  }
  return digest.bits();
}

std::string packed(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += name + '\x1f';
  return text;
}

std::vector<std::string> unpacked(const Record& record, std::string_view key) {
  std::vector<std::string> names(1);
  for (const char letter : field<std::string>(record, key)) {
    if (letter == '\x1f') {
      names.emplace_back();
    } else {
      names.back() += letter;
    }
  }
  names.pop_back();
  return names;
}

}  // namespace ensgen::experiment
