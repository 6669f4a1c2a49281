#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/index/interface.h"
#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "core/support/limits.h"
#include "frontends/ge/backend.h"
#include "frontends/ge/ops/catalogue.h"
#include "frontends/ge/ports.h"
#include "frontends/targets/ascend/ge_nodes.h"
#include "frontends/targets/ascend/mapping/automatic.h"
#include "frontends/targets/ascend/passes.h"

namespace graphlens::ascend {
namespace {

/// A subgraph has one owner, so each call of a function copies it; nested calls multiply.
constexpr std::size_t most_copied_nodes = 1'000'000;
constexpr std::string_view parent_port_attribute = "_parent_node_index";

/// The values of a function's own attributes, in one call of it.
using Bindings = std::vector<Attribute>;

std::vector<Attribute> bound(Store& store, std::span<const Attribute> attributes, const Bindings& bindings) {
  std::vector<Attribute> filled;
  for (const Attribute& attribute : attributes) {
    const Attribute* value =
        attribute.reference.empty() ? &attribute : find_attribute(bindings, attribute.reference.text());
    if (value == nullptr) continue;
    filled.emplace_back(*value).name = attribute.name;
    if (bindings.empty() || attribute.groups().empty()) continue;
    std::vector<AttributeGroup> groups;
    for (const AttributeGroup& group : attribute.groups())
      groups.push_back({group.name, store.copy(bound(store, group.attributes, bindings))});
    filled.back().values = store.copy(groups);
  }
  return filled;
}

class GraphMapper {
 public:
  GraphMapper(Rewriter& rewriter, bool is_training)
      : rewriter_(&rewriter),
        index_(&rewriter.index()),
        analysis_(&rewriter.checked()),
        is_training_(is_training) {
    for (const Function& function : rewriter.model().functions)
      functions_.emplace(function.name.id(), &function);
  }

  Graph map_main() {
    Graph graph{.name = name_for_copy(rewriter_->store().intern("main"))};
    map_nodes(main_graph, {}, graph);
    if (!states_outputs(*index_, main_graph)) return graph;
    for (const ValueId output : outputs_of(*index_, main_graph)) {
      if (output)
        graph.outputs.push_back(rewriter_->store().add(Declaration{.name = (*index_)[output].name}));
    }
    return graph;
  }

  void report_unmapped() const {
    if (unmapped_.empty()) return;
    std::vector<std::string_view> ops;
    NodeId first;
    for (const auto& [op, node] : unmapped_) {
      ops.push_back(op);
      first = std::min(first, node);
    }
    report_hazard(*rewriter_, first, hazard::unmapped_op,
                  fmt::format("{} no mapping to GE, and {} through under TensorFlow's {}: {}",
                              ops.size() == 1 ? "an op has" : fmt::format("{} ops have", ops.size()),
                              ops.size() == 1 ? "passes" : "pass", ops.size() == 1 ? "name" : "names",
                              fmt::join(ops, ", ")));
  }

 private:
  void map_nodes(GraphId id, const Bindings& bindings, Graph& graph) {
    std::int64_t inputs = 0;
    for (const NodeId node : (*index_)[id].nodes) {
      rewriter_->task().throw_if_cancelled();
      GeDraft draft = map_node(node, bindings);
      if (draft.op == "Data" && draft.attribute("index") == nullptr) draft.set_integer("index", inputs++);
      add(draft, graph);
    }
  }

  void add(NodeDraft& draft, Graph& graph) {
    sort_attributes(draft);
    graph.nodes.push_back(rewriter_->build(draft));
    rewriter_->count_places(1);
  }

  GeDraft map_node(NodeId id, const Bindings& bindings) {
    const Node& node = (*index_)[id];
    Store& store = rewriter_->store();
    NodeDraft source(store, node);
    source.attributes = bound(store, node.attributes, bindings);
    const Op op(*rewriter_, id, &source);
    // A node that is no more than a function's name means what a PartitionedCall of it does.
    const Function* callee = rewriter_->callee(id);
    if (callee != nullptr) {
      const AttributeGroup call{callee->name, store.copy(source.attributes)};
      source.attributes = {{.name = store.intern("f"),
                            .type = {AttributeKind::function},
                            .values = std::span(store.add(call), 1)}};
    }
    const bool is_lowered = node.domain == ge_domain;
    const Mapper* mapper =
        is_lowered ? nullptr : find_mapper(callee != nullptr ? "PartitionedCall" : node.op.text());
    const Mapper chosen = mapper != nullptr ? *mapper : Mapper{.ge_op = node.op.text()};
    if (mapper == nullptr && !is_lowered && !has_prototype(node.op.text()))
      unmapped_.emplace(node.op.text(), id);

    GeDraft draft(store);
    draft.input_types = input_types(*analysis_, id);
    draft.output_types = output_types(*analysis_, id);
    draft.set_op(chosen.ge_op).from(node).name = node.name;
    draft.inputs.assign_range(node.inputs);
    draft.control_inputs.assign_range(node.details->control_inputs);
    map_attributes(op, draft, chosen.subgraphs);
    map_layouts(op, draft);
    if (chosen.adjust != nullptr) chosen.adjust(op, draft);
    if (is_training_ && chosen.adjust == map_squeeze) describe_squeeze(op, draft);
    for (const SubgraphRole& role : chosen.subgraphs) map_subgraphs(op, draft, role);
    draft.set_output_count(draft.output_types.size());
    ge::set_ports(draft, draft.input_types, draft.output_types);
    return draft;
  }

  [[nodiscard]] bool has_prototype(std::string_view op) const {
    const auto& declared = analysis_->options().custom_ops;
    const auto is_same = [&](const OpSchema& schema) {
      return schema.name == op && schema.format == ge::backend().dialect().name();
    };
    return ge::find_schema(op) != nullptr || is_kept_by_parser(op) ||
           (declared && std::ranges::any_of(*declared, is_same));
  }

  void map_subgraphs(const Op& op, GeDraft& draft, const SubgraphRole& role) {
    const Attribute* attribute = op.attribute(role.name);
    if (attribute == nullptr || attribute->groups().empty())
      refuse(op, hazard::missing_function,
             fmt::format("names no function in '{}', so GE has no subgraph for it", role.name));
    std::vector<const Graph*> graphs;
    for (const AttributeGroup& call : attribute->groups())
      graphs.push_back(rewriter_->store().add(map_function(op, call, role)));
    draft.set({.name = attribute->name,
               .type = {AttributeKind::graph, attribute->type.is_list},
               .values = rewriter_->store().copy(graphs)});
  }

  const Function& enter_function(const Op& owner, Name name) {
    const auto found = functions_.find(name.id());
    if (found == functions_.end())
      refuse(owner, hazard::missing_function, fmt::format("calls '{}', which the library lacks", name));
    const Function& function = *found->second;
    if (std::ranges::contains(callers_, &function))
      refuse(owner, hazard::recursive_function,
             fmt::format("calls '{}' from within itself, and GE's subgraphs cannot recurse", name));
    const auto give_up = [&](const std::string& fault) {
      throw Refusal(fmt::format("{} calls '{}', {}", describe(owner.node()), name, fault), owner.id());
    };
    if (function.has_list_ports) give_up("whose lists of arguments or results tf-to-ge does not spell out");
    if (callers_.size() == limits::call_depth)
      give_up(fmt::format("and calls are nested over {} deep", limits::call_depth));
    copied_nodes_ += function.body->nodes.size() + function.body->inputs.size() + 1;
    if (copied_nodes_ > most_copied_nodes)
      give_up(fmt::format("and a subgraph for each call would take over {} nodes", most_copied_nodes));
    callers_.push_back(&function);
    return function;
  }

  /// GE tells subgraphs apart by their names.
  Name name_for_copy(Name function) {
    Name name = function;
    while (!graph_names_.insert(name.id()).second)
      name = rewriter_->store().intern(fmt::format("{}_{}", function, ++copies_[function.id()]));
    return name;
  }

  Graph map_function(const Op& owner, const AttributeGroup& call, const SubgraphRole& role) {
    const Function& function = enter_function(owner, call.name);
    const GraphId body = index_->body_of(function);
    Bindings bindings(call.attributes.begin(), call.attributes.end());
    bindings.append_range(function.parameters);

    Graph graph{.name = name_for_copy(function.name)};
    std::int64_t position = 0;
    for (const ValueId argument : (*index_)[body].inputs) {
      NodeDraft data = new_draft(owner, "Data", (*index_)[argument].name);
      data.inputs = {Name()};
      data.set_integer("index", position).set_integer(parent_port_attribute, role.first_input + position);
      data.set_output_count(1);
      ge::set_ports(data, {&analysis_->type(argument), 1}, {&analysis_->type(argument), 1});
      add(data, graph);
      ++position;
    }
    map_nodes(body, bindings, graph);
    NodeDraft results = results_of(owner, body, role);
    add(results, graph);
    callers_.pop_back();
    return graph;
  }

  NodeDraft results_of(const Op& owner, GraphId body, const SubgraphRole& role) {
    if (results_name_.empty()) results_name_ = rewriter_->fresh_name("Node_Output");
    const Graph& graph = *(*index_)[body].graph;
    NodeDraft results = new_draft(owner, "NetOutput", results_name_);
    results.control_inputs = graph.kept_nodes;
    std::vector<Type> types;
    for (const Declaration* output : graph.outputs) results.inputs.push_back(output->name);
    for (const ValueId output : (*index_)[body].outputs) types.push_back(analysis_->type(output));
    ge::set_ports(results, types, {});
    if (!role.gives_outputs) return results;

    Store& store = rewriter_->store();
    std::vector<Declaration> ports(results.details.input_ports.begin(), results.details.input_ports.end());
    for (std::size_t slot = 0; slot < ports.size(); ++slot) {
      TensorDescription description = ge::description_of(ports[slot]);
      description.attributes = store.copy(
          NodeDraft(store).set_integer(parent_port_attribute, static_cast<std::int64_t>(slot)).attributes);
      ports[slot].description = store.add(description);
    }
    results.details.input_ports = store.copy(ports);
    return results;
  }

  static NodeDraft new_draft(const Op& owner, std::string_view op, Name name) {
    NodeDraft draft(owner.rewriter().store());
    draft.set_op(op).from(owner.node()).name = name;
    return draft;
  }

  Rewriter* rewriter_;
  const Index* index_;
  const Analysis* analysis_;
  bool is_training_;
  std::unordered_map<std::uint32_t, const Function*> functions_;
  std::vector<const Function*> callers_;
  // By the ids of names.
  std::unordered_set<std::uint32_t> graph_names_;
  std::unordered_map<std::uint32_t, std::size_t> copies_;
  std::size_t copied_nodes_ = 0;
  Name results_name_;
  /// With the first node of each.
  std::map<std::string_view, NodeId> unmapped_;
};

}  // namespace

void tf_to_ge(Rewriter& rewriter, const PassOptions& options) {
  if (is_ge(rewriter.model())) {
    rewriter.skip({}, "the model is a GE graph already");
    return;
  }
  GraphMapper mapper(rewriter, options.flag("training"));
  Graph main = mapper.map_main();
  mapper.report_unmapped();

  Model& model = rewriter.rebuild_as(ge::backend());
  // Only what says where the weights lie is carried over.
  static_cast<ModelContents&>(model) = {.dialect = model.dialect,
                                        .main = std::move(main),
                                        .container = "air",
                                        .path = model.path,
                                        .source = model.source,
                                        .payloads = model.payloads,
                                        .fresh_store_bytes = model.fresh_store_bytes};
}

}  // namespace graphlens::ascend
