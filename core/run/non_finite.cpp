#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "core/index/labels.h"
#include "core/run/faults.h"

namespace graphlens {
namespace {

/// Where a value's NaNs or infinities come from.
struct Cause {
  /// The first node to give them.
  NodeId node;
  std::size_t slot = 0;
  bool is_nan = false;
  /// The weight or input that already held such a number, if one led to them.
  ValueId source;
  /// Whether `node` merely took over infinities from `source`, as it does from a mask.
  bool is_copied = false;
  /// The node at which infinities became NaNs.
  NodeId nan_at;
  std::size_t step = 0;
};

class NonFiniteTracer {
 public:
  explicit NonFiniteTracer(Program& program) : program_(program), runtime_(program.runtime()) {}

  void observe(const Step& step) {
    ++steps_;
    for (std::size_t slot = 0; slot < step.outputs.size(); ++slot) {
      const ValuePtr& output = step.outputs[slot];
      if (!output || causes_.contains(output->id) || runtime_.statistics(*output).is_finite()) continue;
      causes_.emplace(output->id, cause_at(step, slot));
    }
  }

  [[nodiscard]] std::optional<Diagnostic> diagnose(std::size_t position, const RuntimeValue& output) const {
    const Index& index = program_.index();
    const Statistics& numbers = runtime_.statistics(output);
    const auto found = causes_.find(output.id);
    const Cause cause = found != causes_.end() ? found->second : Cause{.is_copied = true};
    if (numbers.is_finite() || (cause.is_copied && numbers.nans + numbers.positive_infinities == 0))
      return std::nullopt;

    const ValueId value = index[main_graph].outputs[position];
    const std::string effect =
        fmt::format("{} of the {} elements of the output '{}' {}", numbers.nans + numbers.infinities(),
                    numbers.count, index[value].name, numbers.nans > 0 ? "NaN" : "infinite");
    Diagnostic diagnostic{.code = Code::non_finite_value, .at = at_value(index, value)};
    if (!cause.node) {
      diagnostic.message = fmt::format("{} holds numbers that make {}", describe(index, value), effect);
      return diagnostic;
    }
    diagnostic.at = at_node(index, cause.node, Part::output, cause.slot);
    diagnostic.message = fmt::format("{} is the first to give {}, which makes {}",
                                     describe(index[cause.node]), cause.is_nan ? "NaN" : "infinity", effect);
    if (cause.source) {
      diagnostic.related.push_back(
          {at_value(index, cause.source), fmt::format("{} is not finite", describe(index, cause.source))});
    }
    if (cause.nan_at) {
      diagnostic.related.push_back(
          {at_node(index, cause.nan_at),
           fmt::format("{} turns the infinity into NaN", describe(index[cause.nan_at]))});
    }
    return diagnostic;
  }

 private:
  Cause cause_at(const Step& step, std::size_t slot) {
    const bool is_nan = runtime_.statistics(*step.outputs[slot]).nans > 0;
    const Cause own{.node = step.node, .slot = slot, .is_nan = is_nan, .step = steps_};
    const std::span<const ValueId> read = program_.index().inputs(step.node);
    // A NaN explains a NaN best; and a computed infinity explains more than a mask does.
    std::optional<std::pair<std::tuple<bool, bool, std::size_t>, Cause>> best;
    for (std::size_t position = 0; position < step.inputs.size(); ++position) {
      if (!step.inputs[position]) continue;
      const Statistics& numbers = runtime_.statistics(*step.inputs[position]);
      const bool passes_nan = is_nan && numbers.nans > 0;
      if (!passes_nan && numbers.infinities() == 0) continue;
      Cause cause = own;
      const RuntimeValue& input = *step.inputs[position];
      if (const auto known = causes_.find(input.cut_from != 0 ? input.cut_from : input.id);
          known != causes_.end()) {
        cause = known->second;
      } else {
        cause.source = position < read.size() ? read[position] : ValueId();
        cause.is_copied = !is_nan;
      }
      const std::tuple rank(!passes_nan, cause.is_copied, cause.step);
      if (!best || rank < best->first) best.emplace(rank, cause);
    }
    if (!best) return own;
    Cause cause = best->second;
    if (is_nan && cause.is_copied) {
      const ValueId source = cause.source;
      cause = own;
      cause.source = source;
    }
    if (is_nan && !cause.is_nan && !cause.nan_at) cause.nan_at = step.node;
    return cause;
  }

  Program& program_;
  Runtime& runtime_;
  /// By `RuntimeValue::id`, which follows a value into subgraphs and out of them.
  std::unordered_map<std::uint64_t, Cause> causes_;
  std::size_t steps_ = 0;
};

}  // namespace

std::vector<Diagnostic> find_non_finite_values(Program& program, const Run& run) {
  const auto is_finite = [&](const ValuePtr& output) {
    return program.runtime().statistics(*output).is_finite();
  };
  if (std::ranges::all_of(run.outputs, is_finite)) return {};
  NonFiniteTracer tracer(program);
  const Run traced = program.run(run.inputs, [&](const Step& step) { tracer.observe(step); });
  std::vector<Diagnostic> found;
  for (std::size_t position = 0; position < traced.outputs.size(); ++position) {
    if (auto diagnostic = tracer.diagnose(position, *traced.outputs[position]))
      found.push_back(*std::move(diagnostic));
  }
  return found;
}

}  // namespace graphlens
