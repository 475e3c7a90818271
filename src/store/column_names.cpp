#include "store/column_names.hpp"

#include <cstdint>
#include <unordered_map>

#include "core/format.hpp"
#include "core/text.hpp"
#include "store/csv_cells.hpp"

namespace ensgen::store {
namespace {

bool opens(char letter) { return letter == '(' || letter == '[' || letter == '{'; }
bool closes(char letter) { return letter == ')' || letter == ']' || letter == '}'; }

/// The name, and then what is left as each bracket is taken off its end. Blanks before a bracket do
/// not count.
std::vector<std::string> forms_of(std::string_view name) {
  std::string rest;
  for (const char letter : name) {
    if (opens(letter)) rest.erase(rest.find_last_not_of(' ') + 1);
    rest += letter;
  }
  std::vector<std::string> forms{rest};
  for (int depth = 0; !rest.empty() && (depth > 0 || closes(rest.back()));) {
    depth += (closes(rest.back()) ? 1 : 0) - (opens(rest.back()) ? 1 : 0);
    rest.pop_back();
    if (depth == 0) forms.push_back(rest);
  }
  return forms;
}

/// From best to worst. Letter case counts for more than units only between two wanted names, such
/// as T and t. Otherwise `K (m/s)` and `k (old)` fit `k` equally well.
enum class Fit : std::uint8_t { exact, same_case, whole, with_units };

struct Form {
  std::size_t column;
  std::string text;
  bool is_whole;

  Fit fit(const std::string& name, bool case_counts) const {
    if (text == name && is_whole) return Fit::exact;
    if (text == name && case_counts) return Fit::same_case;
    return is_whole ? Fit::whole : Fit::with_units;
  }
};

}  // namespace

std::string stem_of(std::string_view name) { return folded(forms_of(name).back()); }

std::vector<std::vector<std::size_t>> match_columns(std::span<const std::string> wanted,
                                                    std::span<const std::string> columns) {
  std::unordered_map<std::string, std::vector<Form>> forms;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (bool is_whole = true; const std::string& form : forms_of(columns[column]))
      forms[folded(form)].push_back({column, form, std::exchange(is_whole, false)});
  }
  std::vector<std::vector<std::size_t>> found(wanted.size());
  std::unordered_map<std::string, int> spellings;
  for (const std::string& name : wanted) ++spellings[folded(name)];
  std::vector<bool> taken(columns.size());
  for (const Fit fit : {Fit::exact, Fit::same_case, Fit::whole, Fit::with_units}) {
    for (std::size_t j = 0; j < wanted.size(); ++j) {
      if (!found[j].empty()) continue;
      const std::string name = forms_of(wanted[j]).front();
      for (const Form& form : forms[folded(name)]) {
        if (form.fit(name, spellings[folded(wanted[j])] > 1) == fit && !taken[form.column])
          found[j].push_back(form.column);
      }
      for (const std::size_t column : found[j]) taken[column] = true;
    }
  }
  return found;
}

std::vector<std::size_t> find_columns(std::span<const std::string> wanted,
                                      std::span<const std::string> columns,
                                      const std::string& place) {
  const auto fail = [&](const std::string& why) {
    require_utf8(why, place);
    return input_error("{}: {}", place, why);
  };
  std::vector<std::size_t> found;
  std::vector<std::string> missing;
  for (std::size_t j = 0; const std::vector<std::size_t>& own : match_columns(wanted, columns)) {
    const std::string& name = wanted[j++];
    if (own.size() > 1) {
      throw fail(formatted("two columns are named {}: `{}` and `{}`; rename one", name,
                           columns[own[0]], columns[own[1]]));
    }
    own.empty() ? missing.push_back(name) : found.push_back(own[0]);
  }
  if (missing.empty()) return found;
  throw fail(formatted("the header lacks {}; it has {}", listed(abridged(missing)),
                       listed(abridged(columns))));
}

}  // namespace ensgen::store
