// Whether an overflow matters is not guessed from the ops that follow it: the model is run with it and
// without.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/index/labels.h"
#include "core/run/faults.h"
#include "core/run/parts.h"

namespace graphlens {
namespace {

/// Each costs a run. Further overflows are reported without that test.
constexpr std::size_t most_tested_overflows = 16;
/// Rounding one value to float16 changes the outputs by far less.
constexpr double least_harm = 1e-2;

struct Overflow {
  NodeId node;
  std::size_t slot = 0;
  double magnitude = 0;
  /// Whether the node computes in float16 already.
  bool has_happened = false;
  /// The first of the nodes that lead to it and all overflow; it may be `node`.
  NodeId origin;
};

bool is_mask(const Statistics& numbers) {
  return (numbers.least <= -mask_magnitude && numbers.most <= largest_float16) ||
         (numbers.least == numbers.most && numbers.most >= mask_magnitude);
}

class OverflowWatch {
 public:
  explicit OverflowWatch(Program& program) : program_(program), runtime_(program.runtime()) {}

  void observe(const Step& step) {
    for (std::size_t slot = 0; slot < step.outputs.size(); ++slot) {
      const ValuePtr& output = step.outputs[slot];
      if (!output || !is_float(output->dtype) || origins_.contains(output->id)) continue;
      if (output->dtype != DType::float16) {
        if (exceeds(*output)) observe_wide(step, slot);
      } else if (step.is_computed && runtime_.statistics(*output).infinities() > 0) {
        observe_narrow(step, slot);
      }
    }
  }

  /// In the order in which they came about.
  [[nodiscard]] const std::vector<Overflow>& overflows() const { return overflows_; }

 private:
  bool exceeds(const RuntimeValue& value) {
    return is_float(value.dtype) && runtime_.statistics(value).magnitude() > largest_float16;
  }

  /// Whether the node only spreads, scales or adds a mask, or makes one from no other floats.
  bool passes_mask(const Step& step, const Statistics& result) {
    const auto is_float_input = [](const ValuePtr& input) { return input && is_float(input->dtype); };
    if (std::ranges::none_of(step.inputs, is_float_input)) return is_mask(result);
    return std::ranges::any_of(step.inputs, [&](const ValuePtr& input) {
      if (!input || !exceeds(*input)) return false;
      const Statistics& numbers = runtime_.statistics(*input);
      const auto known = origins_.find(input->id);
      const bool holds_mask = known != origins_.end() ? !known->second : is_mask(numbers);
      return holds_mask && (result.most <= largest_float16 || result.most == numbers.magnitude());
    });
  }

  void observe_wide(const Step& step, std::size_t slot) {
    const Statistics& result = runtime_.statistics(*step.outputs[slot]);
    NodeId origin;
    for (const ValuePtr& input : step.inputs) {
      if (input && !origin && origins_.contains(input->id)) origin = origins_.at(input->id);
    }
    if (!origin && !passes_mask(step, result)) origin = step.node;
    origins_.emplace(step.outputs[slot]->id, origin);
    if (origin && step.is_computed) add({step.node, slot, result.magnitude(), false, origin});
  }

  void observe_narrow(const Step& step, std::size_t slot) {
    Values widened;
    double magnitude = 0;
    for (const ValuePtr& input : step.inputs) {
      if (input && !runtime_.statistics(*input).is_finite()) return;
      if (input) magnitude = std::max(magnitude, runtime_.statistics(*input).magnitude());
      widened.push_back(input && input->dtype == DType::float16 ? program_.convert(input, DType::float32)
                                                                : input);
    }
    if (passes_mask(step, runtime_.statistics(*step.outputs[slot]))) return;
    if (!program_.is_conversion(step.node)) {
      try {
        // An infinity that float32 gives as well, such as the logarithm of 0, is no overflow.
        magnitude = runtime_.statistics(*program_.recompute(step, widened)[slot]).magnitude();
      } catch (const RuntimeRefusal&) {
        return;
      }
    }
    if (magnitude > largest_float16) add({step.node, slot, magnitude, true, step.node});
  }

  void add(const Overflow& overflow) {
    const auto [entry, is_new] = positions_.try_emplace(overflow.node.index(), overflows_.size());
    if (is_new) overflows_.push_back(overflow);
    overflows_[entry->second].magnitude = std::max(overflows_[entry->second].magnitude, overflow.magnitude);
  }

  Program& program_;
  Runtime& runtime_;
  /// By the id of a value that does not fit: see `Overflow::origin`. None for a mask.
  std::unordered_map<std::uint64_t, NodeId> origins_;
  std::unordered_map<std::uint32_t, std::size_t> positions_;
  std::vector<Overflow> overflows_;
};

/// A run in which no float16 value overflows, but for those of one node.
Run run_saturated(Program& program, const InputValues& inputs, NodeId exempt) {
  return program.run(inputs, [&](const Step& step) {
    for (ValuePtr& output : step.outputs) {
      if (step.node == exempt || !step.is_computed || !output || output->dtype != DType::float16) continue;
      if (program.runtime().statistics(*output).infinities() > 0) output = program.saturate(output);
    }
  });
}

Run run_narrowed(Program& program, const InputValues& inputs, const Overflow& overflow) {
  return program.run(inputs, [&](const Step& step) {
    if (step.node != overflow.node) return;
    ValuePtr& output = step.outputs[overflow.slot];
    output = program.convert(program.convert(output, DType::float16), output->dtype);
  });
}

Diagnostic diagnose_overflow(const Index& index, const Overflow& overflow) {
  Diagnostic diagnostic{
      .code = Code::float16_overflow,
      .severity = Severity::warning,
      .at = at_node(index, overflow.node, Part::output, overflow.slot),
      .message = fmt::format("{} {}: its result reaches {:.3g}, and float16 ends at {}",
                             describe(index[overflow.node]),
                             overflow.has_happened ? "overflows float16" : "would overflow in float16",
                             overflow.magnitude, largest_float16),
      .help = overflow.has_happened
                  ? "Keep this node in float32. A CPU may hide the overflow; a GPU does not."
                  : "The pass to-float16 keeps such nodes in float32."};
  if (overflow.origin != overflow.node) {
    diagnostic.related.push_back(
        {at_node(index, overflow.origin),
         fmt::format("the large numbers start at {}", describe(index[overflow.origin]))});
  }
  return diagnostic;
}

}  // namespace

double change_in_outputs(Runtime& runtime, const Run& before, const Run& after) {
  if (before.failure || after.failure) return Deviation::worst;
  double change = 0;
  for (std::size_t position = 0; position < before.outputs.size(); ++position) {
    const Deviation deviation = deviation_from_output(runtime, before, position, *after.outputs[position],
                                                      {.masks_may_change = true});
    change = std::max(change, deviation.largest_error());
  }
  return change;
}

std::vector<Diagnostic> find_float16_overflows(Program& program, const Run& run) {
  OverflowWatch watch(program);
  program.run(run.inputs, [&](const Step& step) { watch.observe(step); });

  std::optional<Run> saturated;
  const auto is_harmful = [&](const Overflow& overflow) {
    if (!overflow.has_happened)
      return change_in_outputs(program.runtime(), run, run_narrowed(program, run.inputs, overflow)) >
             least_harm;
    if (!saturated) saturated = run_saturated(program, run.inputs, {});
    return change_in_outputs(program.runtime(), *saturated,
                             run_saturated(program, run.inputs, overflow.node)) > least_harm;
  };
  std::vector<NodeId> harmless;
  std::size_t tested = 0;
  std::vector<Diagnostic> found;
  for (const Overflow& overflow : watch.overflows()) {
    if (overflow.origin == overflow.node && tested++ < most_tested_overflows && !is_harmful(overflow))
      harmless.push_back(overflow.node);
    if (!std::ranges::contains(harmless, overflow.origin))
      found.push_back(diagnose_overflow(program.index(), overflow));
  }
  return found;
}

}  // namespace graphlens
