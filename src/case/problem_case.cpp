#include "case/problem_case.hpp"

#include <utility>

#include "core/memory.hpp"

namespace ensgen::cases {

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
    require_memory(3 * to_real(file_size(full)), "reading " + full.string());
  }
  inputs.push_back(full);
  return full;
}

Record CaseFiles::content(const std::string& group, const std::function<Record()>& read) {
  Record found = are_at_hand() ? read() : subrecord(*stored_, group);
  nest(data, group, found);
  return found;
}

}  // namespace ensgen::cases
