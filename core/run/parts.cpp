#include "core/run/parts.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace graphlens {
namespace {

/// The nodes whose elements reach an output with no arithmetic on the way.
std::set<NodeId> last_moves(const Program& program) {
  const Index& index = program.index();
  std::set<NodeId> nodes;
  for (std::vector<ValueId> pending = index[main_graph].outputs; !pending.empty();) {
    const NodeId node = pending.back() ? index[pending.back()].producer : NodeId();
    pending.pop_back();
    if (!node || index.inputs(node).empty()) continue;
    const bool joins = program.joins(node);
    if (!(joins || program.rearranges(node) || program.is_conversion(node)) || !nodes.insert(node).second)
      continue;
    pending.append_range(index.inputs(node).first(joins ? index.inputs(node).size() : 1));
  }
  return nodes;
}

/// Has those nodes move a number for each part, as they move the elements.
class PartTracer {
 public:
  explicit PartTracer(Program& program) : program_(program), moves_(last_moves(program)) {}

  void observe(const Step& step) {
    if (!moves_.contains(step.node) || !step.outputs.front() || !is_float(step.outputs.front()->dtype))
      return;
    try {
      if (ValuePtr moved = move_parts(step)) parts_[step.outputs.front()->id] = std::move(moved);
    } catch (const RuntimeRefusal&) {
      // In the oldest opsets, these ops take only floats.
      parts_.erase(step.outputs.front()->id);
    }
  }

  [[nodiscard]] ValuePtr parts_of(const ValuePtr& value) const {
    const auto found = value ? parts_.find(value->id) : parts_.end();
    return found != parts_.end() ? found->second : nullptr;
  }

 private:
  ValuePtr move_parts(const Step& step) {
    Values inputs(std::from_range, step.inputs);
    if (program_.joins(step.node)) {
      for (ValuePtr& input : inputs) input = parts_of(input) ? parts_of(input) : new_part(*input);
    } else {
      inputs.front() = parts_of(inputs.front());
      if (!inputs.front() || program_.is_conversion(step.node)) return inputs.front();
    }
    return program_.recompute(step, inputs).front();
  }

  /// After 256 parts, the numbers come round again.
  ValuePtr new_part(const RuntimeValue& tensor) {
    const auto count = static_cast<std::size_t>(element_count(tensor.dims).value_or(0));
    return program_.upload({.dtype = DType::uint8,
                            .dims = tensor.dims,
                            .bytes = std::string(count, static_cast<char>(next_++))});
  }

  Program& program_;
  std::set<NodeId> moves_;
  /// By `RuntimeValue::id`.
  std::unordered_map<std::uint64_t, ValuePtr> parts_;
  std::uint8_t next_ = 0;
};

}  // namespace

Run run_with_parts(Program& program, InputValues inputs) {
  PartTracer tracer(program);
  Run run = program.run(std::move(inputs), [&](const Step& step) { tracer.observe(step); });
  for (const ValuePtr& output : run.outputs) run.parts.push_back(tracer.parts_of(output));
  return run;
}

Deviation deviation_from_output(Runtime& runtime, const Run& run, std::size_t position,
                                const RuntimeValue& value, const Tolerance& tolerance) {
  const RuntimeValue& output = *run.outputs[position];
  if (output.kind != value.kind) return {};
  return runtime.deviation(output, value, tolerance,
                           position < run.parts.size() ? run.parts[position].get() : nullptr);
}

}  // namespace graphlens
