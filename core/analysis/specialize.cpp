#include <algorithm>
#include <ranges>
#include <utility>

#include "core/analysis/interpreter.h"

namespace graphlens {
namespace {

Attribute unknown_argument(Name name) { return {.name = name, .reference = name}; }

bool same_argument(const Attribute* a, const Attribute* b) {
  if (a == nullptr || b == nullptr) return a == b;
  return a->reference.empty() && b->reference.empty() && !a->encoded.empty() && a->encoded == b->encoded;
}

}  // namespace

/// What all the calls of one function have in common.
class Interpreter::CommonCall {
 public:
  void add(const Function& callee, std::vector<FactPtr> inputs, std::span<const Attribute> attributes) {
    inputs.resize(callee.body->inputs.size());
    const bool is_first = !std::exchange(is_called_, true);
    if (is_first) inputs_ = inputs;
    for (auto [common, input] : std::views::zip(inputs_, inputs)) {
      if (!common != !input) {
        leaves_out_alike_ = false;
      } else if (common && !same(common, input)) {
        common = share({common_type(common->type, input->type)});
      }
    }

    const std::vector<Attribute> passed = arguments_of(callee, attributes);
    if (is_first) arguments_ = passed;
    for (const Attribute& parameter : callee.parameters) {
      const std::string_view name = parameter.name.text();
      if (is_first || same_argument(find_attribute(arguments_, name), find_attribute(passed, name))) continue;
      std::erase_if(arguments_, [&](const Attribute& argument) { return argument.name == parameter.name; });
      arguments_.push_back(unknown_argument(parameter.name));
    }
  }

  /// No fact says that an input may or may not be there.
  [[nodiscard]] bool exists() const { return is_called_ && leaves_out_alike_; }
  [[nodiscard]] const std::vector<FactPtr>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<Attribute>& arguments() const { return arguments_; }

 private:
  bool is_called_ = false;
  bool leaves_out_alike_ = true;
  std::vector<FactPtr> inputs_;
  std::vector<Attribute> arguments_;
};

void Interpreter::specialize_functions() {
  const auto& functions = index_.model().functions;
  std::vector<CommonCall> calls(functions.size());
  const auto calls_of = [&](const Function* function) -> CommonCall& {
    return calls[static_cast<std::size_t>(function - functions.data())];
  };
  const auto add_call = [&](const Frame& frame, const Function& callee, std::vector<FactPtr> inputs,
                            std::span<const Attribute> attributes) {
    calls_of(&callee).add(callee, std::move(inputs),
                          frame.is_call() ? bind_references(attributes, *frame.arguments)
                                          : std::vector(std::from_range, attributes));
  };
  const auto gather_call = [&](const Frame& frame, NodeId node) {
    const Function* once = result_.ops.called_once(node, index_[node]);
    std::vector<FactPtr> inputs;
    if (once != nullptr) gather_inputs(frame, node, inputs);
    if (const Function* callee = result_.ops[node].callee)
      add_call(frame, *callee, inputs, index_[node].attributes);
    if (!index_[node].names_functions) return;
    result_.ops.for_each_named_function(
        index_[node].attributes, [&](const Function& named, std::span<const Attribute> passed) {
          const bool gets_inputs = &named == once && result_.ops[node].callee == nullptr;
          add_call(frame, named,
                   gets_inputs ? inputs : std::vector(named.body->inputs.size(), unknown_fact()), passed);
        });
  };
  const auto gather_calls = [&](const Frame& frame, GraphId graph) {
    for (const NodeId node : nodes_within(graph)) gather_call(frame, node);
  };

  const Frame general{result_.tables};
  gather_calls(general, main_graph);
  for (const Function* function : result_.ops.functions() | std::views::reverse) {
    const CommonCall& common = calls_of(function);
    const GraphId body = index_.body_of(*function);
    if (!common.exists() || function->has_list_ports || !result_.ops.call_depth(*function)) {
      gather_calls(general, body);
      continue;
    }
    const Frame frame{result_.in_calls ? *result_.in_calls : result_.in_calls.emplace(index_),
                      &common.arguments()};
    run_graph(frame, body, common.inputs());
    gather_calls(frame, body);
    result_.uses_declared_types = true;
  }
}

}  // namespace graphlens
