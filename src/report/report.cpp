#include "report/report.hpp"

#include <array>

#include "core/format.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"

namespace ensgen::report {
namespace {

struct Kind {
  const char* command;
  const char* group;  // which only its results have
  std::string (*answer)(const Run&, const std::string&);
  void (*add)(Page&, const Run&);
};

constexpr std::array kinds{Kind{"estimate", "statistics", estimate_answer, add_estimate},
                           Kind{"study", "errors", study_answer, add_study},
                           Kind{"tune", "trials", tuning_answer, add_tuning}};

const Kind& kind_of(const Run& run) {
  for (const Kind& kind : kinds) {
    if (run.file().has(kind.group)) return kind;
  }
  throw input_error("{} holds no finished study, estimate or tuning", run.folder().string());
}

std::string solves_spent(const Run& run) {
  const double failed = run.number("/solves_failed");
  return counted(run.number("/solves"), "solve") +
         (failed > 0 ? formatted(" ({} left out)", counted(failed, "failed solve")) : "");
}

void add_failures(Page& page, const Run& run) {
  constexpr double longest_message = 400;
  const std::vector<std::string> solves = run.texts("failures/solve");
  const std::vector<std::string> messages = run.texts("failures/message");
  Table table{{"Solve", "Message"}, 2};
  for (std::size_t i = 0; i < std::min(solves.size(), messages.size()); ++i) {
    table.rows.push_back({solves[i], shortened(messages[i], longest_message)});
  }
  page.section("Failed solves");
  page.table(table, "results.h5, under /failures");
}

void add_costs(Page& page, const Run& run) {
  page.section("Work and time");
  page.paragraph(
      formatted("The last run in this folder took {}.", duration(run.number("/seconds"))));
  const auto count = [&](const std::string& pointer) { return grouped(run.number(pointer)); };
  page.table({{"Work", "In all", "From an earlier run", "Failed"},
              1,
              {{"solves", count("/solves"), count("/solves_reused"), count("/solves_failed")},
               {"trainings", count("/trainings"), count("/trainings_reused"), ""}}});

  const std::vector<std::string> stages = run.entries("/rank_seconds");
  double total = 0;
  for (const std::string& stage : stages) total += run.number(stage);
  Table table{{"Stage", "Time on all ranks", "Share"}};
  for (const std::string& stage : stages) {
    const double share = total > 0 ? run.number(stage) / total : 0;
    table.rows.push_back(
        {last_part(stage), duration(run.number(stage)), formatted("{:.0f}%", 100 * share)});
    table.bars.push_back(share);
  }
  page.table(table);
}

void add_provenance(Page& page, const Run& run) {
  page.section("The case, with every default filled in");
  page.listing(run.attribute("/", "case"));
  if (const std::string options = run.attribute("/", "petsc_options"); !options.empty()) {
    page.paragraph("PETSc's options: " + options);
  }
  if (!run.file().has("versions")) return;
  Table versions{{"Software", "Version"}, 2};
  for (const auto& [name, version] : run.file().attributes("versions")) {
    versions.rows.push_back({name, run.attribute("versions", name)});
  }
  page.section("Versions");
  page.table(versions);
}

}  // namespace

void write_report(const std::filesystem::path& folder) {
  const Run run(folder);
  const Kind& kind = kind_of(run);
  Page page(formatted("ensgen {}", kind.command), kind.answer(run, solves_spent(run)));
  if (const double failed = run.number("/solves_failed"); failed > 0) {
    page.warning(formatted(
        "{} failed and {} left out. If failures depend on the parameters, the results are biased, "
        "and no interval covers that. They are listed under “Failed solves”.",
        counted(failed, "solve"), failed == 1 ? "was" : "were"));
  }
  for (const std::string& note : run.texts("notes")) page.warning(note);
  kind.add(page, run);
  add_losses(page, run);
  add_residuals(page, run);
  add_failures(page, run);
  add_costs(page, run);
  add_provenance(page, run);
  page.publish(folder);
  write_xdmf(run);
}

}  // namespace ensgen::report
