#include "daemon/lsp/problems.h"

#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "core/policy/target.h"
#include "daemon/lsp/wire.h"
#include "daemon/lsp/wording.h"
#include "protocol/escape.h"

namespace graphlens::lsp {
namespace {

/// VS Code shows 1,000 problems of a document, and underlines 500.
constexpr std::size_t most_of_a_kind = 100;
constexpr int unnecessary_tag = 1;

struct Problem {
  Location location;
  std::string_view code;
  Severity severity = Severity::error;
  std::string message;
  std::string help;
};

Json to_json(const Pages& pages, const Problem& problem) {
  std::string message = escape_unprintable(problem.message);
  if (!problem.help.empty()) message += '\n' + escape_unprintable(problem.help);
  return {{"range", range_json(problem.location.range)},
          {"severity", std::to_underlying(problem.severity) + 1},
          {"source", "graphlens"},
          {"code", problem.code},
          {"message", std::move(message)},
          {"data", {{"path", pages.model().path}, {"nodeId", nullptr}}}};
}

Json related_json(Json location, std::string_view message) {
  return {{"location", std::move(location)}, {"message", escape_unprintable(message)}};
}

void add_origin(const CheckedModel& model, NodeId node, Json& problem) {
  const SourceOrigin origin = model.analysis->model().dialect->origin_of(model.analysis->index()[node]);
  if (origin.file.empty() || origin.line == 0) return;
  const auto file = (std::filesystem::path(model.path).parent_path() / origin.file).lexically_normal();
  const Position start{.line = std::min<std::uint32_t>(origin.line, INT32_MAX) - 1};
  problem["relatedInformation"].push_back(
      related_json({{"uri", uri_of({file})}, {"range", range_json({start, start})}},
                   fmt::format("exported from {}:{}{}{}", file.filename().native(), origin.line,
                               origin.code.empty() ? "" : ": ", origin.code)));
}

class Reporter {
 public:
  Reporter(Pages& pages, bool is_foreign) : pages_(pages), model_(pages.model()), is_foreign_(is_foreign) {
    lists_[pages.first()] = Json::array();
  }

  Report run(const Task& task) && {
    for (const auto& [name, reason] : model_.ignored_settings) {
      add_own({pages_.locate(TextRange()), "configuration", Severity::error, reason,
               name == "all" ? "The model was checked without any settings."
                             : fmt::format("The model was checked without the setting '{}'.", name)});
    }
    if (!model_.analysis && !model_.is_missing && !is_foreign_) {
      add_own({pages_.locate(model_.error.where), name_of(Code::unreadable_model), Severity::error,
               model_.error.message, model_.error.help});
    }
    add_diagnostics(task);
    if (pages_.is_listing()) add_summary();

    Report report{.status = std::make_shared<const Json>(status())};
    for (auto& [page, list] : lists_) report.problems[page] = std::make_shared<const Json>(std::move(list));
    return report;
  }

 private:
  void add(const Location& location, Severity severity, Json problem) {
    lists_[location.page].push_back(std::move(problem));
    firsts_.try_emplace(severity, location);
  }

  void add_own(const Problem& problem) {
    ++counts_[problem.severity];
    add(problem.location, problem.severity, to_json(pages_, problem));
  }

  void add_diagnostics(const Task& task) {
    struct Kind {
      std::size_t count = 0;
      const Diagnostic* first_left_out = nullptr;
    };
    std::map<std::pair<Code, Severity>, Kind> kinds;
    for (const Diagnostic& diagnostic : model_.diagnostics) {
      task.throw_if_cancelled();
      ++counts_[diagnostic.severity];
      Kind& kind = kinds[{diagnostic.code, diagnostic.severity}];
      if (++kind.count <= most_of_a_kind) {
        add(pages_.locate(range_of(model_, diagnostic)), diagnostic.severity,
            problem_json(pages_, diagnostic));
      } else if (kind.first_left_out == nullptr) {
        kind.first_left_out = &diagnostic;
      }
    }
    for (const auto& [key, kind] : kinds) {
      if (kind.first_left_out == nullptr) continue;
      const Location location = pages_.locate(range_of(model_, *kind.first_left_out));
      lists_[location.page].push_back(
          to_json(pages_, {location, name_of(key.first), key.second,
                           fmt::format("{} more of this kind, from here on; `graphlens check` lists them all",
                                       kind.count - most_of_a_kind)}));
    }
  }

  /// Leads from the file's own URI to its listing. It is no fault itself, so it must not count as one.
  void add_summary() {
    const std::size_t errors = counts_[Severity::error];
    const std::size_t warnings = counts_[Severity::warning];
    if (errors + warnings == 0) return;
    const Severity worst = errors > 0 ? Severity::error : Severity::warning;
    Json summary = to_json(
        pages_, {.code = "summary",
                 .severity = Severity::info,
                 .message = fmt::format("the model has {}{}{}", errors > 0 ? counted(errors, "error") : "",
                                        errors > 0 && warnings > 0 ? " and " : "",
                                        warnings > 0 ? counted(warnings, "warning") : "")});
    summary["relatedInformation"].push_back(
        related_json(location_json(pages_, firsts_.at(worst)), fmt::format("the first {}", name_of(worst))));
    lists_[own_file].push_back(std::move(summary));
  }

  Json status() {
    Json counts;
    for (const Severity severity : {Severity::error, Severity::warning, Severity::info}) {
      counts[name_of(severity)] = counts_[severity];
    }
    Json targets = Json::array();
    for (const auto& target : model_.policy.targets) targets.push_back(target->name);
    const char* lack = model_.is_missing ? "missing" : is_foreign_ ? "foreign" : nullptr;
    return {{"path", model_.path},
            {"noModel", lack != nullptr ? Json(lack) : Json()},
            {"targets", std::move(targets)},
            {"ignoredSettings", model_.ignored_settings},
            {"uri", pages_.uri(pages_.first())},
            {"revision", model_.revision ? Json(*model_.revision) : Json()},
            {"counts", std::move(counts)},
            {"pages", pages_.count()}};
  }

  Pages& pages_;
  const CheckedModel& model_;
  bool is_foreign_;
  std::map<std::uint32_t, Json> lists_;
  std::map<Severity, std::size_t> counts_;
  std::map<Severity, Location> firsts_;
};

}  // namespace

Report report_on(Pages& pages, bool is_foreign, const Task& task) {
  return Reporter(pages, is_foreign).run(task);
}

TextRange range_of(const CheckedModel& model, const Diagnostic& diagnostic) {
  return model.file && is_known(diagnostic.text) ? diagnostic.text : model.text->range_of(diagnostic.at);
}

Json problem_json(Pages& pages, const Diagnostic& diagnostic) {
  const CheckedModel& model = pages.model();
  const Code code = diagnostic.code;
  Json problem = to_json(pages, {pages.locate(range_of(model, diagnostic)), name_of(code),
                                 diagnostic.severity, diagnostic.message, diagnostic.help});
  if (!diagnostic.rule.empty()) {
    problem["data"]["rule"] = diagnostic.rule;
    problem["message"].get_ref<std::string&>() += "\nRule: " + diagnostic.rule;
  }
  if (code == Code::dead_node || code == Code::unused_initializer || code == Code::unused_input) {
    problem["tags"].push_back(unnecessary_tag);
  }
  for (const Note& note : diagnostic.related) {
    problem["relatedInformation"].push_back(
        related_json(location_json(pages, pages.locate(note.at)), note.message));
  }
  if (const NodeId node = diagnostic.at.node) {
    problem["data"]["nodeId"] = id_of(model.analysis->index(), node);
    add_origin(model, node, problem);
  }
  return problem;
}

}  // namespace graphlens::lsp
