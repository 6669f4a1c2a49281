#include "core/analysis/op_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "core/support/components.h"
#include "core/support/spelling.h"

namespace graphlens {
namespace {

/// Domain, name and overload.
using OpKey = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;

OpKey key_of(const Node& node) { return {node.domain.id(), node.op.id(), node.details->overload.id()}; }

class Resolver {
 public:
  Resolver(const Model& model, std::span<const OpSchema> custom_ops)
      : model_(model), custom_ops_(custom_ops) {
    for (const Function& function : model.functions) {
      if (function.is_detached_graph) continue;
      functions_.emplace(OpKey{function.domain.id(), function.name.id(), function.overload.id()}, &function);
      function_names_[function.domain.id()].add(function.name.text(),
                                                static_cast<std::uint32_t>(functions_.size()));
    }
  }

  [[nodiscard]] ResolvedOp resolve(const Node& node, const Function* scope) const {
    ResolvedOp op;
    if (const auto imported = imported_version(model_, scope, node.domain)) {
      op.version = *imported;
    } else {
      const AssumedVersion assumed = model_.dialect->assumed_version(model_, node.domain.text());
      op.version = assumed.version;
      op.version_is_guess = assumed.is_guess;
    }

    const auto function = functions_.find(key_of(node));
    op.schema = function == functions_.end() ? declared_schema(node) : nullptr;
    OpLookup found = model_.dialect->find_op(node.domain.text(), node.op.text(), op.version);
    if (op.schema != nullptr) {
      op.is_redeclared = found.schema != nullptr && !found.schema->is_open;
      return op;
    }
    // A standard op wins over a function of its name, which is then a fallback for runtimes that lack it.
    const bool is_standard = found.schema != nullptr && !found.problem && !found.schema->is_open;
    if (function != functions_.end() && !is_standard) {
      op.callee = function->second;
      return op;
    }
    op.schema = found.schema;
    op.problem = std::move(found.problem);
    if (op.problem && op.problem->severity != Severity::error && op.schema == nullptr)
      blame_missing_function(node, *op.problem);
    if (op.problem && op.version_is_guess && op.problem->code == Code::opset_mismatch) op.problem.reset();
    return op;
  }

 private:
  [[nodiscard]] const OpSchema* declared_schema(const Node& node) const {
    const auto is_it = [&](const OpSchema& schema) {
      return node.op == schema.name && node.domain == schema.domain;
    };
    const OpSchema* for_any_format = nullptr;
    for (const OpSchema& schema : custom_ops_) {
      if (is_it(schema) && schema.format == model_.dialect->name()) return &schema;
      if (is_it(schema) && schema.format.empty()) for_any_format = &schema;
    }
    return for_any_format;
  }

  /// A domain in which the model defines functions is one that we know whole.
  void blame_missing_function(const Node& node, OpProblem& problem) const {
    const auto defined = function_names_.find(node.domain.id());
    if (defined == function_names_.end() || !problem.domain_is_unknown) return;
    Speller speller(node.op.text());
    for (const auto& word : defined->second.candidates(node.op.text())) speller.consider(word.text);
    const Name overload = node.details->overload;
    problem = {
        .message = fmt::format(
            "calls a function{} that the model does not define, though it defines others in domain '{}'{}",
            overload.empty() ? "" : fmt::format(" (overload '{}')", overload), node.domain,
            did_you_mean(speller)),
        .help =
            "Add the function's definition to the model, or declare the op in graphlens.toml if a runtime "
            "provides it."};
  }

  const Model& model_;
  std::span<const OpSchema> custom_ops_;
  std::map<OpKey, const Function*> functions_;
  /// By domain.
  mutable std::map<std::uint32_t, Dictionary> function_names_;
};

}  // namespace

std::optional<std::int64_t> imported_version(const Model& model, const Function* function, Name domain) {
  std::optional<std::int64_t> version;
  for (const OpsetImport& opset : function != nullptr ? function->opsets : model.opsets) {
    // Of two imports of a domain, the later holds.
    if (opset.domain == domain) version = opset.version;
  }
  return version;
}

OpTable::OpTable(const Index& index, std::span<const OpSchema> custom_ops, const OpTable* earlier)
    : index_(&index), first_function_(index.model().functions.data()) {
  for (const Function& function : index.model().functions) {
    if (function.domain.empty() && !function.is_detached_graph)
      functions_by_name_.emplace(function.name.id(), &function);
  }
  if (earlier != nullptr && earlier->has_same_ops(index)) {
    first_uses_ = earlier->first_uses_;
    by_node_ = earlier->by_node_;
  } else {
    number_ops(index);
  }
  const Resolver resolver(index.model(), custom_ops);
  for (const NodeId node : first_uses_) {
    ops_.push_back(resolver.resolve(index[node], index[index.graph_of(node)].function));
    has_problems_ |= ops_.back().problem.has_value();
  }
  order_functions(index);
}

bool OpTable::has_same_ops(const Index& index) const {
  const IndexPatch* patch = index.patch_from(*index_);
  const auto is_as_before = [&](NodeId node) { return key_of(index[node]) == key_of((*index_)[node]); };
  return &index == index_ || (patch != nullptr && std::ranges::all_of(patch->nodes, is_as_before));
}

void OpTable::number_ops(const Index& index) {
  by_node_.grow_to(index.nodes().size());
  std::map<OpKey, std::uint32_t> known;
  // A model has few kinds of op, so nearly every node finds its own in this small cache.
  std::array<const std::pair<const OpKey, std::uint32_t>*, 251> recent{};
  for (const GraphId graph : index.graphs()) {
    if (!index[graph].parent) known.clear(), recent = {};
    for (const NodeId node : index[graph].nodes) {
      const OpKey key = key_of(index[node]);
      const auto*& op = recent[std::get<1>(key) % recent.size()];
      if (op == nullptr || op->first != key) {
        const auto [entry, is_new] = known.try_emplace(key, first_uses_.size());
        if (is_new) first_uses_.push_back(node);
        op = &*entry;
      }
      by_node_.edit(node) = op->second;
    }
  }
}

const Function* OpTable::function_named(Name name) const {
  const auto found = functions_by_name_.find(name.id());
  return found != functions_by_name_.end() ? found->second : nullptr;
}

void OpTable::for_each_named_function(
    std::span<const Attribute> attributes,
    const std::function<void(const Function&, std::span<const Attribute>)>& visit) const {
  for (const Attribute& attribute : attributes) {
    if (attribute.type.kind != AttributeKind::function) continue;
    for (const AttributeGroup& named : attribute.groups()) {
      if (const Function* function = function_named(named.name)) visit(*function, named.attributes);
      for_each_named_function(named.attributes, visit);
    }
  }
}

const Function* OpTable::called_once(NodeId id, const Node& node) const {
  const ResolvedOp& op = (*this)[id];
  if (op.schema == nullptr || !node.names_functions) return op.callee;
  const Attribute* named =
      op.schema->callee_attribute.empty() ? nullptr : node.attribute(op.schema->callee_attribute);
  return named != nullptr && named->groups().size() == 1 ? function_named(named->groups().front().name)
                                                         : nullptr;
}

std::optional<std::size_t> OpTable::call_depth(const Function& function) const {
  return call_depths_[static_cast<std::size_t>(&function - first_function_)];
}

void OpTable::order_functions(const Index& index) {
  Dependencies calls;
  const auto add_call = [&](const Function& callee, std::span<const Attribute> /*passed*/) {
    calls.add_edge(static_cast<std::uint32_t>(&callee - first_function_));
  };
  for (const GraphId graph : index.graphs()) {
    if (index[graph].function == nullptr) continue;
    if (!index[graph].parent) calls.add_vertex();
    for (const NodeId node : index[graph].nodes) {
      if (const Function* callee = (*this)[node].callee) add_call(*callee, {});
      if (index[node].names_functions) for_each_named_function(index[node].attributes, add_call);
    }
  }
  call_depths_.resize(calls.size());
  for_each_component(calls, [&](std::span<const std::uint32_t> members, bool is_cycle) {
    if (is_cycle) recursions_.emplace_back();
    for (const std::uint32_t member : members) {
      ordered_functions_.push_back(first_function_ + member);
      if (is_cycle) recursions_.back().push_back(first_function_ + member);
    }
    if (is_cycle) return;
    std::size_t depth = 1;
    for (const std::uint32_t callee : calls.of(members.front())) {
      const std::optional<std::size_t> below = call_depths_[callee];
      if (!below) return;
      depth = std::max(depth, *below + 1);
    }
    call_depths_[members.front()] = depth;
  });
}

}  // namespace graphlens
