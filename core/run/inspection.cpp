#include "core/run/inspection.h"

#include <fmt/ranges.h>

#include <set>

#include "core/run/faults.h"

namespace graphlens {
namespace {

constexpr std::uint64_t shown_elements = 8;

std::vector<OutputReport> report_outputs(const Program& program, const Run& run) {
  std::vector<OutputReport> reports;
  for (std::size_t position = 0; position < run.outputs.size(); ++position) {
    const ValueId value = program.index()[main_graph].outputs[position];
    const RuntimeValue& held = *run.outputs[position];
    OutputReport& report =
        reports.emplace_back(program.index()[value].name, type_at_run_time(program, value, held));
    if (held.kind != TypeKind::tensor || held.dtype == DType::string) continue;
    report.statistics = program.runtime().statistics(held);
    report.first_elements = program.runtime().read(held, shown_elements);
  }
  return reports;
}

/// Gathers diagnostics: one of each code for a node, with the inputs that show it.
class RunFindings {
 public:
  RunFindings(const Program& program, const InputMaker& maker) : program_(program), maker_(maker) {}

  void add(Diagnostic diagnostic, const Trial* unlisted_inputs = nullptr) {
    const std::uint32_t value = diagnostic.at.node ? 0 : diagnostic.at.value.id();
    if (!seen_.emplace(diagnostic.code, diagnostic.at.node, value).second) return;
    if (unlisted_inputs != nullptr) diagnostic.related.push_back({{}, describe_inputs(*unlisted_inputs)});
    found_.push_back(std::move(diagnostic));
  }

  std::vector<Diagnostic> take() {
    sort_diagnostics(found_);
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::string describe_inputs(const Trial& trial) const {
    constexpr std::size_t most_listed = 6;
    std::vector<std::string> items;
    for (const auto& [input, value] : trial.runs.front().inputs) {
      if (items.size() >= most_listed && !trial.recipe.fills.contains(input)) continue;
      items.push_back(fmt::format("'{}' [{}] ({})", program_.index()[input].name,
                                  fmt::join(value->dims, ", "), maker_.describe(input, trial.recipe)));
    }
    return fmt::format("in a run on {}{}", fmt::join(items, ", "),
                       items.size() < trial.runs.front().inputs.size() ? " and more" : "");
  }

  const Program& program_;
  const InputMaker& maker_;
  std::set<std::tuple<Code, NodeId, std::uint32_t>> seen_;
  std::vector<Diagnostic> found_;
};

/// The runtime puts up with some faults in a whole model, and may then read it otherwise than we do.
Diagnostic diagnose_failed_run(Program& program, const Run& run) {
  Diagnostic diagnostic = diagnose_failure(program, *run.failure);
  if (program.analysis().options().input_shapes.empty() && !program.try_whole(&run.inputs)) {
    diagnostic.severity = Severity::warning;
    diagnostic.help =
        "This fails only when nodes are run one at a time. The whole model runs, but its intermediate values "
        "were not checked.";
  }
  return diagnostic;
}

/// What went wrong on inputs that we made up, and not on others, may be no fault of the model.
void add_set_aside(Program& program, const Trial& trial, RunFindings& findings) {
  const Run& run = trial.runs.front();
  if (run.failure) {
    Diagnostic diagnostic = diagnose_failure(program, *run.failure);
    diagnostic.severity = Severity::info;
    diagnostic.help = "It runs on other inputs. This is a fault only if the model is meant to take these.";
    findings.add(std::move(diagnostic), &trial);
    return;
  }
  for (Diagnostic& diagnostic : find_non_finite_values(program, run)) {
    diagnostic.severity = Severity::warning;
    diagnostic.help = "With positive inputs, the outputs are finite. --feed gives real data.";
    findings.add(std::move(diagnostic), &trial);
  }
}

}  // namespace

Inspection inspect_run(Program& program, const InputOptions& options) {
  const InputMaker maker(program, options);
  Trials trials = run_trials(program, maker);
  const Trial& first = trials.passed.empty() ? trials.failed.front() : trials.passed.front();
  const auto unless_first = [&](const Trial& trial) { return &trial == &first ? nullptr : &trial; };

  RunFindings findings(program, maker);
  for (const Trial& trial : trials.failed)
    findings.add(diagnose_failed_run(program, trial.runs.front()), unless_first(trial));
  for (const Trial& trial : trials.passed) {
    const Run& run = trial.runs.front();
    // Node by node, the runtime checks neither the graph nor its own rewrites of it.
    if (const auto failure = trials.failed.empty() ? program.try_whole(&run.inputs) : std::nullopt)
      findings.add(diagnose_failure(program, *failure), unless_first(trial));
    for (const auto find : {find_non_finite_values, find_float16_overflows}) {
      for (Diagnostic& diagnostic : find(program, run))
        findings.add(std::move(diagnostic), unless_first(trial));
    }
  }
  if (trials.discarded) add_set_aside(program, *trials.discarded, findings);

  return {.inputs = report_inputs(program, maker, first),
          .outputs = report_outputs(program, first.runs.front()),
          .runs = trials.passed.size(),
          .diagnostics = findings.take(),
          .not_run = std::move(trials.not_run.front())};
}

}  // namespace graphlens
