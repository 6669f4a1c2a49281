#include "core/passes/fixes.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/text/source_edits.h"
#include "daemon/lsp/methods.h"
#include "daemon/lsp/wire.h"
#include "daemon/methods/output.h"
#include "daemon/workspace/formats.h"
#include "protocol/escape.h"

namespace graphlens::lsp {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_actions = 30;

FixOutcome apply(const CheckedModel& model, const FixRequest& request) {
  return apply_fixes(with_stated_shapes(model.analysis, request.task), backend_for(model.analysis->model()),
                     request);
}

FixOutcome apply_one(const CheckedModel& model, Diagnostic fault, const Fix& fix, const Task& task) {
  fault.fixes = {fix};
  std::vector<Diagnostic> faults{std::move(fault)};
  return apply(model, {.applies_unsafe = true,
                       .review = [&](const Analysis&) { return std::exchange(faults, {}); },
                       .task = task});
}

/// A dead node whose readers are dead too can go only after them, or with them.
bool works_alone(const Index& index, const Fix& fix) {
  const auto* removal = std::get_if<edit::RemoveNode>(&fix.edit);
  const auto is_read = [&](ValueId value) { return index[value].reads > 0; };
  return removal == nullptr || (index.control_outputs(removal->node).empty() &&
                                std::ranges::none_of(index.outputs(removal->node), is_read));
}

bool is_wanted(const Request& request, std::string_view kind) {
  if (!request.params().has("context")) return true;
  const std::vector<std::string> only = object_in(request.params(), "context").texts("only");
  return only.empty() || std::ranges::any_of(only, [&](const std::string& wanted) {
           return kind == wanted || kind.starts_with(wanted + '.');
         });
}

bool is_on_lines(const Subject& subject, const Diagnostic& fault, const TextRange& lines) {
  const auto overlaps = [&](const TextRange& range) {
    return range.begin.line <= lines.end.line && range.end.line >= lines.begin.line;
  };
  // The first is much the cheaper to find.
  return (!fault.at.node || overlaps(subject.text().extent_of(line_of(subject.index(), fault.at)))) &&
         overlaps(range_of(subject.pages.model(), fault));
}

Json command_json(const CheckedModel& model, std::string_view title, Json argument) {
  argument["path"] = model.path;
  argument["revision"] = model.revision.value_or(0);
  return {
      {"title", title}, {"command", write_fixed_command}, {"arguments", Json::array({std::move(argument)})}};
}

/// Null if the fix cannot be written into the text.
Json action_json(const Request& request, Subject& subject, std::size_t problem, std::size_t choice) {
  const CheckedModel& model = subject.pages.model();
  const Diagnostic& fault = model.diagnostics[problem];
  const Fix& fix = fault.fixes[choice];
  const std::string title = escape_unprintable(fix.title);
  Json action{{"title", title},
              {"kind", "quickfix"},
              {"isPreferred", fix.safe},
              {"diagnostics", Json::array({problem_json(subject.pages, fault)})}};
  if (subject.pages.is_listing()) {
    action["title"] = title + " (in a copy)";
    action["command"] = command_json(model, title, {{"problem", problem}, {"fix", choice}, {"title", title}});
    return action;
  }
  const auto edited = [&] {
    if (!model.analysis->model().syntax_errors.empty()) return ModelPtr();
    const FixOutcome outcome = apply_one(model, fault, fix, request.task());
    return outcome.refusal.empty() ? outcome.result->shared_model() : ModelPtr();
  };
  const auto replacements = replacements_for({*model.analysis, *model.file, *model.syntax}, fix.edit, edited);
  if (replacements.empty()) return nullptr;
  action["edit"] = workspace_edit_json(subject.session->editor(), subject.pages, replacements);
  return action;
}

Json code_actions(Request& request, Subject& subject) {
  const CheckedModel& model = subject.pages.model();
  const TextRange lines = subject.range(request);
  const std::size_t problems = is_wanted(request, "quickfix") ? model.diagnostics.size() : 0;
  Json actions = Json::array();
  for (std::size_t problem = 0; problem < problems && actions.size() < most_actions; ++problem) {
    request.task().throw_if_cancelled();
    const Diagnostic& fault = model.diagnostics[problem];
    if (fault.fixes.empty() || !is_on_lines(subject, fault, lines)) continue;
    for (std::size_t choice = 0; choice < fault.fixes.size(); ++choice) {
      if (!works_alone(subject.index(), fault.fixes[choice])) continue;
      if (Json action = action_json(request, subject, problem, choice); !action.is_null())
        actions.push_back(std::move(action));
    }
  }

  const auto has_safe_fix = [](const Diagnostic& fault) {
    return std::ranges::any_of(fault.fixes, &Fix::safe);
  };
  if (subject.pages.is_listing() && is_wanted(request, "source.fixAll") &&
      std::ranges::any_of(model.diagnostics, has_safe_fix)) {
    constexpr std::string_view title = "Apply every safe fix (in a copy)";
    actions.push_back({{"title", title},
                       {"kind", "source.fixAll"},
                       {"command", command_json(model, title, Json::object())}});
  }
  return actions;
}

/// A model that is a folder gets a folder. Only a compiler writes .om files; their graph is written as .air.
std::string free_path_beside(const fs::path& model) {
  const bool is_folder = file_of_model(model.parent_path()) == model;
  const std::string stem = is_folder ? model.parent_path() : model.parent_path() / model.stem();
  const std::string own = model.extension();
  const std::string extension = is_folder ? "" : own == ".om" || own == ".OM" ? ".air" : own;
  for (int number = 1;; ++number) {
    const fs::path path =
        fmt::format("{}.fixed{}{}", stem, number == 1 ? "" : fmt::format("-{}", number), extension);
    if (std::error_code error; !fs::exists(fs::symlink_status(path, error)))
      return is_folder ? path / model.filename() : path;
  }
}

[[noreturn]] void throw_outdated() {
  throw RpcError(ErrorCode::content_modified, "the model has changed since the fix was offered");
}

FixOutcome apply_named(const CheckedModel& model, const Params& argument, const Task& task) {
  if (!model.analysis || model.revision != argument.integer("revision")) throw_outdated();
  const auto problem = argument.integer("problem");
  if (!problem) {
    return apply(model,
                 {.review = [&](const Analysis& analysis) { return review(analysis, model.policy, task); },
                  .task = task});
  }
  const std::int64_t choice = argument.integer("fix").value_or(0);
  if (*problem >= std::ssize(model.diagnostics)) throw_outdated();
  const Diagnostic& fault = model.diagnostics[*problem];
  if (choice >= std::ssize(fault.fixes) ||
      escape_unprintable(fault.fixes[choice].title) != argument.text("title")) {
    throw_outdated();
  }
  return apply_one(model, fault, fault.fixes[choice], task);
}

Json execute_command(Request& request) {
  const auto session = session_of(request);
  if (request.params().text("command") != write_fixed_command) {
    Params::reject("command", fmt::format("must be {}", write_fixed_command));
  }
  const Json* arguments = request.params().find("arguments");
  if (arguments == nullptr || !arguments->is_array() || arguments->size() != 1 ||
      !arguments->front().is_object()) {
    Params::reject("arguments", "must be an array of one object");
  }
  Json fields = arguments->front();
  const std::string path = Params(fields).model_path();
  if (!Params(fields).has("output")) fields.update({{"output", free_path_beside(path)}, {"force", false}});
  Request writing(request.services(), request.peer(), fields, request.task());
  const Output output(writing);

  const Pages pages = session->model(path)->pages(request.task());
  const FixOutcome outcome = apply_named(pages.model(), writing.params(), request.task());
  if (outcome.applied.empty())
    throw RpcError(ErrorCode::request_failed,
                   outcome.refusal.empty() ? "there is nothing that can be fixed" : outcome.refusal);
  const std::size_t errors = count_errors(review(*outcome.result, pages.model().policy, request.task()));
  Json result = output.write(outcome.result->model());
  result["errors"] = errors;
  session->editor().show_message(
      errors == 0 ? Editor::Tone::info : Editor::Tone::warning,
      fmt::format("Wrote {}, with {} error{} left.", writing.params().path("output"),
                  errors == 0 ? "no" : fmt::to_string(errors), errors == 1 ? "" : "s"));
  return result;
}

}  // namespace

Methods fix_methods() {
  return {{"textDocument/codeAction", on_document<code_actions>},
          {"workspace/executeCommand", execute_command}};
}

}  // namespace graphlens::lsp
