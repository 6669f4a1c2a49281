#include <algorithm>
#include <ranges>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "core/config/config_error.h"
#include "core/cost/cost.h"
#include "core/diff/diff.h"
#include "core/io/frontend.h"
#include "core/passes/fixes.h"
#include "core/passes/pipeline.h"
#include "core/query/summary.h"
#include "core/support/hash.h"
#include "core/support/limit_error.h"
#include "core/text/model_text.h"
#include "core/text/syntax.h"
#include "core/text/text_view.h"
#include "frontends/formats.h"
#include "tests/fuzz/targets.h"

namespace graphlens::fuzz {
namespace {

ModelPtr read_model(const Frontend& frontend, std::string_view bytes, const Model* previous) {
  const auto result = frontend.read(
      {.path = "/nonexistent/model", .source = memory_source(std::string(bytes)), .previous = previous});
  return result ? result->model : nullptr;
}

void locate_faults(const Analysis& analysis, const ModelText& text) {
  for (const Diagnostic& fault : analysis.diagnostics()) std::ignore = text.range_of(fault.at);
  std::ignore = text.mentions_on(1, text.line_count());
}

void try_queries(const Analysis& analysis) {
  const TextView view(analysis);
  std::ignore = view.page(1, view.line_count());
  locate_faults(analysis, *listing_of(analysis));
  std::ignore = summarise_model(analysis.index());
  const Format& format = format_of(analysis.model());
  // The caller owns the analysis, so this pointer owns nothing.
  Cost cost(AnalysisPtr(AnalysisPtr(), &analysis), format.cost_rules(), *format.backend, {});
  std::ignore = cost.peak();
  std::ignore = cost.groups(Grouping::module, std::nullopt);
}

void try_editing(const Analysis& analysis, const TextSyntax& syntax, std::string_view bytes) {
  const TextFile file{std::string(bytes)};
  const auto text = source_of(analysis, file, syntax.outline_of(analysis.model()));
  locate_faults(analysis, *text);
  const std::uint64_t chance = hash_bytes(bytes);
  const auto line = static_cast<std::uint32_t>(1 + (chance % text->line_count()));
  const auto column = static_cast<std::uint32_t>(1 + ((chance >> 32U) % (text->line(line).size() + 1)));
  std::ignore = syntax.cursor_at(file, {line, column});
}

void try_saving_again(const Analysis& analysis, const Frontend& frontend, std::string_view bytes) {
  const Analysis again(read_model(frontend, bytes, &analysis.model()), {}, &analysis);
  if (!std::ranges::equal(analysis.diagnostics(), again.diagnostics(), {}, &Diagnostic::message,
                          &Diagnostic::message)) {
    throw std::logic_error("saving the same bytes again changed the faults");
  }
  if (diff_models(analysis, again).differs()) throw std::logic_error("a model differs from itself");
}

void try_fixes(const AnalysisPtr& analysis, const Backend& backend) {
  const auto review = [](const Analysis& each) { return std::ranges::to<std::vector>(each.diagnostics()); };
  std::ignore = apply_fixes(analysis, backend, {.applies_unsafe = true, .review = review});
}

void try_pass(const AnalysisPtr& analysis, const Backend& backend, const Pass& pass) {
  Pipeline pipeline(analysis, backend);
  if (pipeline.run(call_of(pass)) > 0) std::ignore = diff_models(*analysis, *pipeline.result());
}

void try_all(const Frontend& frontend, const Backend& backend, std::string_view bytes) {
  const std::string_view head = head_of(bytes);
  if (frontend.recognise(head) == Recognition::no) return;
  const ModelPtr model = read_model(frontend, bytes, nullptr);
  if (!model) return;
  const auto analysis = std::make_shared<const Analysis>(model, AnalysisOptions());
  if (const TextSyntax* syntax = frontend.syntax_for(head)) try_editing(*analysis, *syntax, bytes);

  // One step of many, so that most of the time goes to the reader and the analysis.
  const std::uint64_t chance = hash_bytes(bytes);
  const std::vector<const Pass*> passes = passes_of(backend);
  if (chance % 8 == 0) {
    try_saving_again(*analysis, frontend, bytes);
  } else if (chance % 8 <= 2 || !model->syntax_errors.empty()) {
    try_queries(*analysis);
  } else if (chance % 8 == 3) {
    try_fixes(analysis, backend);
  } else {
    try_pass(analysis, backend, *passes[(chance / 8) % passes.size()]);
  }
}

}  // namespace

void try_model(const Frontend& frontend, const Backend& backend, std::string_view bytes) {
  // NOLINTBEGIN(bugprone-empty-catch): these are refusals that name their cause.
  try {
    try_all(frontend, backend, bytes);
  } catch (const LimitError&) {
  } catch (const OptionError&) {
  } catch (const ConfigError&) {
  } catch (const IoError&) {
  }
  // NOLINTEND(bugprone-empty-catch)
}

}  // namespace graphlens::fuzz
