#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/index/ids.h"
#include "core/index/wiring.h"
#include "core/ir/model.h"
#include "core/ir/port_name.h"
#include "core/support/shared_table.h"

namespace graphlens {

enum class ValueKind : std::uint8_t { input, initializer, output };

struct ValueEntry {
  /// Empty for an absent optional output.
  Name name;
  /// Also set for an input that has a default.
  const Tensor* initializer = nullptr;
  /// Its entry among the graph's inputs, or else outputs, or else declarations, or else its producer's ports.
  const Declaration* declaration = nullptr;
  GraphId graph;
  NodeId producer;
  /// How many node inputs and graph outputs name it, subgraphs included.
  std::uint32_t reads = 0;
  ValueKind kind = ValueKind::output;
  /// Whether its graph, or an enclosing one, gives its name to another value against the rules.
  bool is_ambiguous = false;
};

struct GraphEntry {
  const Graph* graph = nullptr;
  /// Nothing for the main graph and for functions' bodies.
  GraphId parent;
  NodeId owner;
  /// The owner's attribute that holds it.
  const Attribute* attribute = nullptr;
  /// The function that it is, or lies within.
  const Function* function = nullptr;
  /// In file order.
  IdRange<NodeId> nodes;
  /// Inputs, then initializers, then the nodes' outputs.
  IdRange<ValueId> values;
  /// Parallel to the graph's lists. An output that names nothing has no id.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  /// Whether some node reads what it or a later node produces.
  bool has_back_edges = false;
  /// Parallel to `Graph::kept_nodes`; no id where no node has the name.
  std::vector<NodeId> kept_nodes;
};

/// One input slot of one node.
struct Use {
  NodeId node;
  std::uint32_t slot = 0;

  auto operator<=>(const Use&) const = default;
};

/// A name that is given twice where it can be seen.
struct Redefinition {
  ValueId first;
  ValueId second;
};

/// How an index differs from the one that it was made from. All ids mean the same in both.
struct IndexPatch {
  // Of the main graph, in the order of ids: those that have another record.
  std::vector<NodeId> nodes;
  std::vector<ValueId> initializers;
  /// Whether some of those nodes read other values. No other edge differs.
  bool has_moved_edges = false;
};

/// A model's records with dense ids and resolved names: the edges, both ways. It is immutable, and holds
/// whatever the file does, dangling inputs and cycles included. The model must outlive it.
class Index {
 public:
  /// `wiring` is the model's dialect. `earlier` only saves work.
  Index(const Model& model, const Wiring& wiring, const Index* earlier = nullptr);

  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] const WiringRules& rules() const { return rules_; }
  [[nodiscard]] bool is_literal(NodeId id) const { return wiring_->is_literal((*this)[id]); }

  /// The main graph, then each function's body; each is followed at once by its subgraphs, depth first.
  [[nodiscard]] IdRange<GraphId> graphs() const { return graphs_.ids(); }
  /// Graph by graph.
  [[nodiscard]] IdRange<NodeId> nodes() const { return nodes_.ids(); }
  [[nodiscard]] IdRange<ValueId> values() const { return values_.ids(); }

  const GraphEntry& operator[](GraphId id) const { return graphs_[id]; }
  const Node& operator[](NodeId id) const { return *nodes_[id].node; }
  const ValueEntry& operator[](ValueId id) const { return values_[id]; }

  [[nodiscard]] GraphId graph_of(NodeId id) const { return nodes_[id].graph; }
  /// Slot by slot. No id for an absent optional input, nor for a name that nothing in scope has.
  [[nodiscard]] std::span<const ValueId> inputs(NodeId id) const {
    return std::span(edges_).subspan(nodes_[id].first_input, nodes_[id].input_count);
  }
  /// No id past the last input.
  [[nodiscard]] ValueId input(NodeId id, std::size_t slot) const {
    return slot < nodes_[id].input_count ? inputs(id)[slot] : ValueId();
  }
  /// Slot by slot; an absent optional output has a value too, with no name.
  [[nodiscard]] IdRange<ValueId> outputs(NodeId id) const { return nodes_[id].outputs; }
  /// In the order of the node's attributes.
  [[nodiscard]] std::span<const GraphId> subgraphs(NodeId id) const { return extras(id).subgraphs; }
  /// What the node's subgraphs, at any depth, read from outside it.
  [[nodiscard]] std::span<const ValueId> captures(NodeId id) const { return extras(id).captures; }
  /// Parallel to `NodeDetails::control_inputs`; no id where no node has the name.
  [[nodiscard]] std::span<const NodeId> control_inputs(NodeId id) const { return extras(id).control_inputs; }
  /// The nodes that have it as a control input, in the order of ids.
  [[nodiscard]] std::span<const NodeId> control_outputs(NodeId id) const {
    return extras(id).control_outputs;
  }
  /// Whether it waits for a node, or one waits for it.
  [[nodiscard]] bool has_control_edges(NodeId id) const {
    return !control_inputs(id).empty() || !control_outputs(id).empty();
  }
  [[nodiscard]] NodeRole role(NodeId id) const {
    return roles_.empty() ? NodeRole::plain : roles_[id.index()];
  }
  /// Whether the value belongs to a loop's next iteration.
  [[nodiscard]] bool is_back_edge(ValueId id) const {
    return has_roles() && id && (*this)[id].producer && role((*this)[id].producer) == NodeRole::back_edge;
  }
  /// In the order of node ids. A reader in a subgraph is listed itself, not its owner.
  [[nodiscard]] std::span<const Use> uses(ValueId id) const;
  [[nodiscard]] GraphId body_of(const Function& function) const;

  /// Calls `visit` with each node of the same graph that must run before this one, be it in a loop's
  /// iteration before; maybe more than once.
  template <class Visit>
  void for_each_dependency(NodeId id, Visit visit) const {
    const GraphId graph = graph_of(id);
    for (const std::span<const ValueId> read : {inputs(id), captures(id)}) {
      for (const ValueId value : read) {
        if (value && values_[value].graph == graph && values_[value].producer) visit(values_[value].producer);
      }
    }
    for (const NodeId before : control_inputs(id)) {
      if (before) visit(before);
    }
  }

  /// The first of that name, in the order of ids.
  [[nodiscard]] NodeId find_node(std::string_view name) const;
  /// Also takes `node:0` for `node`.
  [[nodiscard]] ValueId find_value(std::string_view name) const;
  /// The value of the main graph that a signature's entry names.
  [[nodiscard]] ValueId value_of(const Declaration& signature_entry) const;
  /// Where this very record stands, if it is in the model.
  [[nodiscard]] NodeId find(const Node& node) const;

  /// Null unless this was made from `earlier` by replacing some records.
  [[nodiscard]] const IndexPatch* patch_from(const Index& earlier) const {
    return patched_from_ == earlier.serial_ ? &patch_ : nullptr;
  }

  /// Named inputs that nothing in scope produces, in the order of ids.
  [[nodiscard]] std::span<const Use> unresolved_inputs() const { return unresolved_inputs_; }
  [[nodiscard]] std::span<const Redefinition> redefinitions() const { return redefinitions_; }

  /// Whether some node writes a name that is taken, so that what readers get depends on the order of nodes.
  [[nodiscard]] bool has_ambiguous_outputs() const { return has_ambiguous_outputs_; }
  [[nodiscard]] bool has_control_inputs() const { return has_control_inputs_; }
  /// False only if no node has `has_references`.
  [[nodiscard]] bool has_references() const { return has_references_; }

  /// Whether any node has a role but `plain`.
  [[nodiscard]] bool has_roles() const { return !roles_.empty(); }

  // In some formats a value has no name of its own: it is `node` or `node:1`.

  /// Whether edges refer to nodes by name, so that a node's name is its identity.
  [[nodiscard]] bool names_identify_nodes() const { return rules_.values_are_ports; }
  /// The node that the value is named after. None if the value has a name of its own.
  [[nodiscard]] NodeId named_after(ValueId value) const {
    return value && rules_.values_are_ports ? values_[value].producer : NodeId();
  }
  /// The node and the output that a value's name spells. Nothing where values have names of their own.
  [[nodiscard]] std::optional<PortName> port_named(std::string_view value) const {
    return rules_.values_are_ports ? std::optional(split_port(value)) : std::nullopt;
  }

  [[nodiscard]] std::size_t bytes() const;

 private:
  friend class IndexBuilder;
  friend class IndexPatcher;

  using Serial = Id<struct SerialTag>;

  struct NodeEntry {
    const Node* node = nullptr;
    GraphId graph;
    std::uint32_t first_input = 0;
    std::uint32_t input_count = 0;
    /// Position in `extras_`; most nodes share the empty one at 0.
    std::uint32_t extras = 0;
    IdRange<ValueId> outputs;
  };

  struct NodeExtras {
    std::vector<GraphId> subgraphs;
    std::vector<ValueId> captures;
    std::vector<NodeId> control_inputs;
    std::vector<NodeId> control_outputs;
  };

  /// What only queries and passes need, built when first asked for.
  struct Lookups {
    std::vector<std::uint32_t> first_use;
    std::vector<Use> uses;
    std::vector<NodeId> node_by_name;
    std::vector<ValueId> value_by_name;
  };

  [[nodiscard]] const NodeExtras& extras(NodeId id) const { return extras_[nodes_[id].extras]; }
  [[nodiscard]] const Lookups& lookups() const;

  const Model* model_;
  const Wiring* wiring_;
  WiringRules rules_;
  /// Unlike an address, it is never used again.
  std::uint64_t serial_;
  std::uint64_t patched_from_ = 0;
  IndexPatch patch_;
  // `IndexPatcher` copies each of these but the lookups.
  IdVector<GraphId, GraphEntry> graphs_;
  SharedTable<NodeId, NodeEntry> nodes_;
  SharedTable<ValueId, ValueEntry> values_;
  std::vector<ValueId> edges_;
  std::vector<NodeExtras> extras_;
  std::vector<GraphId> function_bodies_;
  SharedTable<Serial, NodeId> node_by_serial_;
  /// By name id: what the name means in the main graph.
  std::shared_ptr<const std::vector<ValueId>> main_scope_;
  std::vector<Use> unresolved_inputs_;
  std::vector<Redefinition> redefinitions_;
  /// Empty if all are plain.
  std::vector<NodeRole> roles_;
  bool has_ambiguous_outputs_ = false;
  bool has_control_inputs_ = false;
  bool has_references_ = false;
  mutable std::once_flag lookups_built_;
  mutable Lookups lookups_;
};

}  // namespace graphlens
