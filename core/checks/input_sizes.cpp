#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "core/analysis/batch_axis.h"
#include "core/analysis/size_report.h"
#include "core/diagnostics/check.h"
#include "core/index/labels.h"

namespace graphlens {
namespace {

/// The fix for a batch that is declared free, and is not.
std::vector<Fix> dynamic_batch_fixes(const CheckContext& context, const SizeCondition& condition) {
  if (condition.symbols.size() != 1 || condition.graph != main_graph ||
      !context.index.rules().lists_inputs_and_outputs)
    return {};
  const std::vector<SizeSymbol>& symbols = context.analysis.sizes().symbols();
  const SizeSymbol& batch = symbols[condition.symbols.front()];
  const auto is_batch_place = [&](const InputAxisPlace& place) { return is_batch(batch.name, place.axis); };
  if (std::ranges::none_of(batch.places, is_batch_place)) return {};
  const std::vector<OpenInput> inputs = find_size_symbols(context.index, context.analysis.options()).inputs;
  std::string passes = "set-input-shapes";
  for (const OpenInput& input : inputs) {
    if (!std::ranges::contains(input.symbolic, Dim::symbol(batch.name))) continue;
    if (input.name.find_first_of(",=") != std::string::npos) return {};
    passes += fmt::format(":{}={}", input.name, fmt::join(input.symbolic, ","));
  }
  return {{.title = fmt::format("Make {} dynamic, by rewriting the constants that hold it", batch.name),
           .edit = edit::RunPasses{std::move(passes)}}};
}

Diagnostic at_condition(const CheckContext& context, const SizeCondition& condition, Code code,
                        Severity severity, std::string_view lead) {
  Diagnostic diagnostic{
      .code = code,
      .severity = severity,
      .at = at_node(context.index, condition.node),
      .message = fmt::format("{}{}: {}", lead, condition.words, condition.explanation.reason),
      .help = std::string(condition.explanation.cure)};
  if (code == Code::fixed_size) diagnostic.fixes = dynamic_batch_fixes(context, condition);
  if (condition.explanation.origin) diagnostic.related.push_back(*condition.explanation.origin);
  constexpr std::size_t most_noted = 4;
  for (const std::size_t position : condition.symbols | std::views::take(most_noted)) {
    const SizeSymbol& symbol = context.analysis.sizes().symbols()[position];
    // An exporter's own names, such as s53, tell the reader nothing.
    if (std::isdigit(static_cast<unsigned char>(symbol.name.back())) == 0) continue;
    const auto [input, axis] = symbol.places.front();
    diagnostic.related.push_back(
        {at_value(context.index, input),
         fmt::format("{} is axis {} of input '{}'", symbol.name, axis, context.index[input].name)});
  }
  return diagnostic;
}

/// Where `--dim` gives numbers, the rules have met the same faults, in numbers.
void drop_faults_of_asked_numbers(const CheckContext& context) {
  const FactTables& symbolic = context.analysis.sizes().tables();
  std::erase_if(context.found, [&](const Diagnostic& diagnostic) {
    const bool is_about_sizes = diagnostic.code == Code::shape_mismatch ||
                                diagnostic.code == Code::invalid_shape ||
                                diagnostic.code == Code::quantization;
    return is_about_sizes && diagnostic.at.node && symbolic.requirements.contains(diagnostic.at.node);
  });
}

/// The first error with these numbers in the place of their symbols, and no range asked of the others.
std::optional<Diagnostic> error_at(const CheckContext& context,
                                   const std::map<std::size_t, std::int64_t>& numbers) {
  AnalysisOptions options = context.analysis.options();
  std::erase_if(options.dims, [](const AskedSize& asked) { return asked.range.first != asked.range.last; });
  for (const auto& [symbol, size] : numbers)
    options.dims.push_back({context.analysis.sizes().symbols()[symbol].name, {size, size}});
  const Analysis there(context.analysis.shared_model(), std::move(options), &context.analysis,
                       {.stop = context.task.stop});
  const auto error = std::ranges::find(there.diagnostics(), Severity::error, &Diagnostic::severity);
  return error == there.diagnostics().end() ? std::nullopt : std::optional(*error);
}

/// A pooling whose window does not fit runs in some runtimes, which only the rule on numbers knows.
bool runs_in_some_runtimes(const CheckContext& context, const SizeCondition& condition) {
  if (condition.cause != Cause::window) return false;
  const auto is_number = [&](std::size_t symbol) {
    const auto& range = context.analysis.sizes().asked()[symbol];
    return range && range->first == range->last;
  };
  if (!std::ranges::all_of(std::views::keys(condition.breach), is_number))
    return !error_at(context, condition.breach);
  return !context.has_errors() && std::ranges::any_of(context.found, [&](const Diagnostic& found) {
    return found.code == Code::shape_mismatch && found.at.node == condition.node;
  });
}

/// For each range that starts at 0: that 0, with the least size above 0 of each other range. Then all the 0s.
std::vector<std::map<std::size_t, std::int64_t>> empty_corners(const AskedSizes& asked) {
  std::map<std::size_t, std::int64_t> least;
  std::map<std::size_t, std::int64_t> filled;
  for (std::size_t symbol = 0; symbol < asked.size(); ++symbol) {
    const auto& range = asked[symbol];
    if (!range || range->first == range->last) continue;
    least[symbol] = range->first;
    filled[symbol] = range->first == 0 ? std::min(range->step, range->last) : range->first;
  }
  std::vector<std::map<std::size_t, std::int64_t>> corners;
  for (const auto& [symbol, size] : least) {
    if (size == 0) corners.emplace_back(filled)[symbol] = 0;
  }
  if (corners.size() > 1) corners.push_back(least);
  return corners;
}

/// Conditions are for sizes from 1 up, so a range that starts at 0 is also checked there.
void report_faults_of_empty_inputs(const CheckContext& context) {
  const Sizes& sizes = context.analysis.sizes();
  for (const auto& corner : empty_corners(sizes.asked())) {
    if (context.has_errors()) return;
    const std::optional<Diagnostic> error = error_at(context, corner);
    if (!error) continue;
    Diagnostic& reported = context.found.emplace_back(*error);
    if (!reported.message.starts_with("fails at "))
      reported.message = fmt::format("at {}, {}", describe_sizes(sizes, corner), error->message);
  }
}

Diagnostic report_breach(const CheckContext& context, const SizeCondition& condition, Code code,
                         bool may_run) {
  const Sizes& sizes = context.analysis.sizes();
  const bool is_certain = condition.graph == main_graph;
  Diagnostic diagnostic = at_condition(
      context, condition, code, is_certain && !may_run ? Severity::error : Severity::warning,
      fmt::format("fails at {}{}{}, since ", describe_sizes(sizes, condition.breach),
                  may_run ? " in some runtimes" : "", is_certain ? "" : " if this branch is taken"));
  AskedSizes asked = sizes.asked();
  for (const auto& [symbol, size] : condition.breach) asked[symbol] = SizeSteps{size, size};
  if (const auto nearest = is_certain ? sizes.nearest(asked) : std::nullopt) {
    std::map<std::size_t, std::int64_t> shown;
    for (const std::size_t symbol : condition.symbols) shown[symbol] = (*nearest)[symbol];
    diagnostic.help =
        fmt::format("The nearest that runs is {}. {}", describe_sizes(sizes, shown), diagnostic.help);
  }
  return diagnostic;
}

Diagnostic report_condition(const CheckContext& context, const SizeCondition& condition) {
  if (condition.graph != main_graph)
    return at_condition(context, condition, Code::size_limit, Severity::info, "if this branch is taken, ");
  return condition.fixes_size ? at_condition(context, condition, Code::fixed_size, Severity::warning, "")
                              : at_condition(context, condition, Code::size_limit, Severity::info, "");
}

Diagnostic report_contradiction(const CheckContext& context, const SizeCondition& condition) {
  if (condition.graph != main_graph)
    return at_condition(context, condition, Code::size_limit,
                        context.analysis.options().dims.empty() ? Severity::info : Severity::warning,
                        "if this branch is taken, it runs at no size, since ");
  if (context.analysis.sizes().never_runs())
    return at_condition(context, condition, Code::shape_mismatch, Severity::error,
                        "the model runs at no size above 0, since ");
  return at_condition(context, condition, Code::shape_mismatch, Severity::warning,
                      "the whole model cannot run while sizes of one name are equal, since ");
}

/// With a symbol for each unnamed size, a rule may find a fault that it could not see in unknown sizes.
void report_faults_of_every_size(const CheckContext& context) {
  const FactTables& symbolic = context.analysis.sizes().tables();
  if (context.has_errors()) return;
  for (const auto& [node, findings] : symbolic.findings) {
    const Finding& finding = findings.front();
    if (finding.severity != Severity::error || finding.code != Code::shape_mismatch ||
        context.index.graph_of(node) != main_graph || !context.analysis.sizes().is_run(node) ||
        !context.analysis.sizes().has_own_facts())
      continue;
    context.found.push_back(
        {.code = finding.code,
         .at = at_node(context.index, node),
         .message = fmt::format("{} {}", describe(context.index[node]), finding.message)});
  }
}

void check_input_sizes(const CheckContext& context) {
  const Sizes& sizes = context.analysis.sizes();
  if (sizes.symbols().empty()) return;
  const std::vector<SizeCondition> conditions = size_conditions(context.analysis);
  const auto is_broken = [](const SizeCondition& condition) {
    return !condition.breach.empty() && condition.graph == main_graph;
  };
  std::set<NodeId> may_run;
  for (const SizeCondition& condition : conditions | std::views::filter(is_broken)) {
    if (runs_in_some_runtimes(context, condition)) may_run.insert(condition.node);
  }
  if (std::ranges::any_of(conditions, is_broken)) drop_faults_of_asked_numbers(context);
  report_faults_of_every_size(context);
  // After another fault, the shapes that the conditions rest on may not be those that were meant.
  const bool has_errors = context.has_errors();
  const bool is_quiet = has_errors || sizes.always().solver->contradiction();

  std::set<NodeId> broken_nodes;
  for (const SizeCondition& condition : conditions) {
    const Code code = condition.fixes_size ? Code::fixed_size : Code::size_limit;
    const bool is_met = std::ranges::all_of(
        condition.symbols, [&](std::size_t symbol) { return sizes.asked()[symbol].has_value(); });
    if (condition.never_holds) {
      if (condition.graph == main_graph ? !has_errors : !is_quiet)
        context.found.push_back(report_contradiction(context, condition));
    } else if (!condition.breach.empty()) {
      if (broken_nodes.insert(condition.node).second)
        context.found.push_back(report_breach(context, condition, code, may_run.contains(condition.node)));
    } else if (!is_quiet && !is_met) {
      context.found.push_back(report_condition(context, condition));
    }
  }
  for (const SizeCondition& mixing : is_quiet ? std::vector<SizeCondition>() : mixed_rows(context.analysis))
    context.found.push_back(at_condition(context, mixing, Code::fixed_size, Severity::warning, ""));
  report_faults_of_empty_inputs(context);
}

}  // namespace

constexpr Check checks::fixed_size{
    .summary = "A size is declared free, but only one value of it runs.",
    .meaning =
        "An input's dimension has a name or is left open, yet a node needs it to be one number, often "
        "because the exporter recorded the example's size as a constant. It is a warning, and an error where "
        "`--dim` asks for another size. A Reshape that runs at any batch, but mixes the rows of all but the "
        "traced one, gets the warning too.",
    .example = R"(
main (float[batch, 8] x) => (float[2, 2, 4] y)
<int64[3] heads = {2, 2, 4}> {
  y = Reshape(x, heads)
}
)",
    .fault = "float[batch, 8]",
    .mend = "float[2, 8]",
    .cure =
        "For a batch, run the `set-input-shapes` that the fix names. Otherwise export the model again so "
        "that the size is computed from the input, or declare the size as that number.",
    .run = check_input_sizes,
    .stage = CheckStage::types,
    .needs_whole_model = true};

constexpr Check checks::size_limit{
    .summary = "The model runs only at some input sizes.",
    .meaning =
        "A node puts a condition on a free size, such as an upper bound or a divisor. It is a note, and an "
        "error where `--dim` asks for a size that breaks the condition. `graphlens sizes` lists all "
        "conditions.",
    .example = R"(
main (float[1, 3, height, 8] x) => (float[1, 12, ?, 4] y) {
  y = SpaceToDepth<blocksize = 2>(x)
}
)",
    .fault = "height",
    .mend = "8",
    .cure =
        "Keep the inputs within the condition, and state the sizes that you need with `--dim` or `[dims]`; "
        "or change the node that the message names.",
    .needs_whole_model = true};

}  // namespace graphlens
