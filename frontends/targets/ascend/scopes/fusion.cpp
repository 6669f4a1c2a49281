#include "frontends/targets/ascend/scopes/fusion.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "frontends/targets/ascend/ge_nodes.h"

namespace graphlens::ascend {
namespace {

/// TensorFlow names these after the node that reads them, though they only bring it a value from elsewhere.
constexpr auto carrier_ops =
    std::to_array<std::string_view>({"ReadVariableOp", "Enter", "RefEnter", "Switch", "RefSwitch"});

bool ends_in(std::string_view name, std::string_view tail) {
  return name.ends_with(tail) && (name.size() == tail.size() || name[name.size() - tail.size() - 1] == '/');
}

std::string with_plain_scopes(std::string_view name) {
  std::string plain;
  for (std::size_t slash = name.find('/'); slash != std::string_view::npos; slash = name.find('/')) {
    plain.append(without_number(name.substr(0, slash))).push_back('/');
    name.remove_prefix(slash + 1);
  }
  return plain.append(name);
}

bool is_literal_node(const Index& index, NodeId node) {
  return node && index.model().dialect->is_literal(index[node]);
}

bool is_member(const Fusion& fusion, NodeId node) { return std::ranges::binary_search(fusion.members, node); }

ValueId outer_operand(const Index& index, const Fusion& fusion, NodeId node) {
  const auto is_outer = [&](ValueId value) { return value && !is_member(fusion, index[value].producer); };
  const auto is_brought_in = [&](ValueId value) {
    const NodeId producer = value ? index[value].producer : NodeId();
    return producer &&
           (is_literal_node(index, producer) || std::ranges::contains(carrier_ops, op_of(index[producer])));
  };
  const auto inputs = index.inputs(node);
  auto found = std::ranges::find_if(inputs, is_outer);
  if (found == inputs.end()) found = std::ranges::find_if(inputs, is_brought_in);
  return found != inputs.end() ? *found : ValueId();
}

void find_ports(Rewriter& rewriter, Fusion& fusion) {
  const Index& index = rewriter.index();
  for (const InnerPort& port : fusion.pattern->outputs) {
    const NodeId node = find_inner(index, fusion, port.node);
    if (fusion.outputs.empty()) fusion.anchor = node;
    const std::size_t slot = port.port.value_or(0);
    if (slot >= index.outputs(node).size())
      throw Misfit(fmt::format("its {} has no output {}", describe(index[node]), slot));
    fusion.outputs.push_back(index.outputs(node)[slot]);
  }
  for (const InnerPort& port : fusion.pattern->inputs) {
    const NodeId node = find_inner(index, fusion, port.node);
    const ValueId value = port.port ? rewriter.input(node, *port.port) : outer_operand(index, fusion, node);
    if (!value) {
      throw Misfit(fmt::format("its {} has no input {}", describe(index[node]),
                               port.port ? fmt::to_string(*port.port) : "from outside"));
    }
    fusion.inputs.push_back(value);
  }
}

/// The members that lie between the inputs and the outputs.
std::set<NodeId> walk_back_from_outputs(const Index& index, const Fusion& fusion) {
  std::set<NodeId> absorbed;
  std::vector<NodeId> pending;
  const auto take = [&](NodeId node) {
    const bool is_inner = is_member(fusion, node) && index.role(node) != NodeRole::input &&
                          index.role(node) != NodeRole::variable;
    if (is_inner && absorbed.insert(node).second) pending.push_back(node);
    return is_inner;
  };
  for (const ValueId output : fusion.outputs) {
    if (!take(index[output].producer))
      throw Misfit(fmt::format("its output '{}' is not computed", index[output].name));
  }
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    for (std::size_t slot = 0; slot < index.inputs(node).size(); ++slot) {
      const ValueId value = index.inputs(node)[slot];
      if (index[node].inputs[slot].empty() || std::ranges::contains(fusion.inputs, value)) continue;
      if (value && (take(index[value].producer) || is_literal_node(index, index[value].producer))) continue;
      throw Misfit(fmt::format("its {} reads '{}', for which {} has no input", describe(index[node]),
                               index[node].inputs[slot], fusion.pattern->op));
    }
  }
  return absorbed;
}

/// A node outside `absorbed` that reads an output of `node` which the fused node lacks.
NodeId outer_reader(const Index& index, const Fusion& fusion, const std::set<NodeId>& absorbed, NodeId node) {
  for (const ValueId value : index.outputs(node)) {
    if (std::ranges::contains(fusion.outputs, value)) continue;
    for (const Use& use : index.uses(value)) {
      if (!absorbed.contains(use.node)) return use.node;
    }
  }
  return {};
}

void require_no_leak(const Rewriter& rewriter, const Fusion& fusion, const std::set<NodeId>& absorbed,
                     NodeId node) {
  const Index& index = rewriter.index();
  if (const NodeId reader = outer_reader(index, fusion, absorbed, node)) {
    throw Misfit(fmt::format("{} reads its {}, for which {} has no output", describe(index[reader]),
                             describe(index[node]), fusion.pattern->op));
  }
  // An Identity can stand in only for a node of one output.
  if (is_fetched(rewriter, node) &&
      (index.outputs(node).size() != 1 || !std::ranges::contains(fusion.outputs, index.outputs(node)[0]))) {
    throw Misfit(fmt::format("its {} is fetched by its name", describe(index[node])));
  }
}

}  // namespace

NodeId find_inner(const Index& index, Fusion& fusion, std::string_view tail) {
  const auto shortest = [&](auto fits) {
    NodeId best;
    for (const NodeId node : fusion.members) {
      const std::string_view name = index[node].name.text();
      if ((!best || name.size() < index[best].name.text().size()) && fits(name)) best = node;
    }
    return best;
  };
  if (const NodeId node = shortest([&](std::string_view name) { return ends_in(name, tail); })) return node;
  const NodeId node = shortest([&](std::string_view name) { return ends_in(with_plain_scopes(name), tail); });
  if (!node) throw Misfit(fmt::format("none of its nodes has a name that ends in '{}'", tail));

  const CodedRule* rule = &hazard::scope_numbered_name;
  if (fusion.pattern->is_built_in && !std::ranges::contains(fusion.hazards, rule, &ScopeHazard::rule)) {
    fusion.hazards.push_back(
        {rule, fmt::format("GE looks for a name that ends in '{}', so it would miss '{}' and "
                           "leave that port of {} unconnected",
                           tail, index[node].name, fusion.pattern->op)});
  }
  return node;
}

bool is_fetched(const Rewriter& rewriter, NodeId node) {
  const Index& index = rewriter.index();
  const auto is_listed = [&](ValueId value) {
    return rewriter.is_graph_output(value) &&
           std::ranges::contains(index[index.graph_of(node)].outputs, value);
  };
  return rewriter.is_kept(node) || std::ranges::any_of(index.outputs(node), is_listed);
}

void delimit(Rewriter& rewriter, Fusion& fusion) {
  const Index& index = rewriter.index();
  find_ports(rewriter, fusion);
  std::set<NodeId> absorbed = walk_back_from_outputs(index, fusion);
  const auto is_input = [&](ValueId value) { return std::ranges::contains(fusion.inputs, value); };
  for (const NodeId node : fusion.members) {
    const bool feeds_input = std::ranges::any_of(index.outputs(node), is_input);
    const auto is_output = [&](ValueId value) { return std::ranges::contains(fusion.outputs, value); };
    if (is_literal_node(index, node) && std::ranges::none_of(index.outputs(node), is_output)) {
      // A constant goes with its scope, unless something else needs it.
      const bool stays =
          feeds_input || is_fetched(rewriter, node) || outer_reader(index, fusion, absorbed, node);
      if (stays) absorbed.erase(node);
      if (!stays) absorbed.insert(node);
    } else if (absorbed.contains(node)) {
      if (feeds_input)
        throw Misfit(
            fmt::format("its {} both feeds {} and is part of it", describe(index[node]), fusion.pattern->op));
      require_no_leak(rewriter, fusion, absorbed, node);
    } else if (!fusion.stray) {
      fusion.stray = node;
    }
  }
  fusion.absorbed.assign(absorbed.begin(), absorbed.end());
}

}  // namespace graphlens::ascend
