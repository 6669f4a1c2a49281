#include "core/ops/context.h"

#include <algorithm>
#include <utility>

#include "core/ir/graph.h"

namespace graphlens {
namespace {

class NoSubgraphs final : public SubgraphRunner {
 public:
  std::vector<FactPtr> run(const Graph& graph, std::span<const FactPtr> /*inputs*/, Mode /*mode*/) override {
    return {graph.outputs.size(), unknown_fact()};
  }
  [[nodiscard]] bool failed(const Graph& /*graph*/) const override { return false; }
  [[nodiscard]] bool may_iterate() const override { return false; }
};

}  // namespace

const Function* SubgraphRunner::function(std::string_view /*name*/) const { return nullptr; }

CallResult SubgraphRunner::call(const Function& function, std::span<const Attribute> /*attributes*/,
                                std::span<const FactPtr> /*inputs*/) {
  return {std::vector(function.body->outputs.size(), unknown_fact())};
}

SubgraphRunner& no_subgraphs() {
  static NoSubgraphs runner;
  return runner;
}

OpContext::OpContext(const Node& node, const OpSchema& schema, std::span<const Attribute> attributes,
                     std::span<const FactPtr> inputs, SubgraphRunner& subgraphs, Purpose purpose)
    : node_(&node),
      schema_(&schema),
      attributes_(attributes),
      inputs_(inputs),
      subgraphs_(&subgraphs),
      purpose_(purpose),
      outputs_(node.outputs.size()) {}

OpContext OpContext::with_inputs(std::span<const FactPtr> inputs) const {
  OpContext inner(*node_, *schema_, attributes_, inputs, *subgraphs_, purpose_);
  inner.purpose_.folding = nullptr;
  inner.outer_ = this;
  return inner;
}

bool OpContext::needs(std::span<const Relation> any_of, Cause cause, std::span<const Blame> blames) const {
  Condition open;
  for (const Relation& relation : any_of) {
    // Of an unknown size nothing can be required. `sizes` lists the node at which it became unknown.
    if (!relation.left.is_known() || !relation.right.is_known()) return true;
    const std::optional<bool> holds = decide(relation);
    if (holds == true) return true;
    if (!holds) open.push_back(relation);
  }
  if (open.empty()) return false;
  remarks().requirements.push_back({cause, std::move(open), {std::from_range, blames}});
  return true;
}

bool OpContext::assume_at_least(const Dim& value, std::int64_t least) const {
  if (provably_at_most(least, value)) return true;
  if (!purpose_.may_assume_nonempty || !at_least_unless_empty(value, least)) return false;
  return remarks().assumes_nonempty = true;
}

void Requirement::guard_by(const Dim& truth) {
  depends_on_data |= !truth.is_known();
  if (truth.is_symbolic() && !condition.empty()) condition.push_back(is_false(truth));
}

Dim OpContext::dim(std::size_t slot, std::int64_t axis) const {
  const Shape& dims = shape(slot);
  if (!dims || axis < -std::ssize(*dims) || axis >= std::ssize(*dims)) return {};
  return (*dims)[static_cast<std::size_t>(axis < 0 ? axis + std::ssize(*dims) : axis)];
}

std::optional<std::vector<std::int64_t>> OpContext::numbers(std::size_t slot) const {
  const auto& elements = input(slot).elements;
  return elements ? numbers_of(*elements) : std::nullopt;
}

Dim OpContext::scalar(std::size_t slot) const { return input(slot).only_element(); }

std::string OpContext::show(std::size_t slot) const {
  const std::string_view name = slot < node_->inputs.size() ? node_->inputs[slot].text() : "";
  const Shape& dims = shape(slot);
  return dims ? fmt::format("'{}' {}", name, to_string(*dims)) : fmt::format("'{}'", name);
}

std::optional<std::int64_t> OpContext::integer(std::string_view name) const {
  const Attribute* found = attribute(name);
  if (found == nullptr || found->integers().size() != 1) return std::nullopt;
  return found->integers().front();
}

std::optional<std::vector<std::int64_t>> OpContext::integers(std::string_view name) const {
  const Attribute* found = attribute(name);
  if (found == nullptr) return std::nullopt;
  return std::vector(found->integers().begin(), found->integers().end());
}

std::string_view OpContext::string(std::string_view name, std::string_view fallback) const {
  const Attribute* found = attribute(name);
  return found != nullptr && found->strings().size() == 1 ? found->strings().front() : fallback;
}

void OpContext::set_shape(std::size_t slot, Shape shape) {
  Type& type = output(slot).type;
  type.kind = TypeKind::tensor;
  type.shape = std::move(shape);
}

Finding OpContext::attribute_finding(std::string_view name, std::string_view message) const {
  const Attribute* written = node_->attribute(name);
  return {.code = Code::invalid_attribute,
          .message = fmt::format("has {} {}", name, message),
          .part = written != nullptr ? Part::attribute : Part::op,
          .slot = written != nullptr ? static_cast<std::uint32_t>(written - node_->attributes.data()) : 0};
}

}  // namespace graphlens
