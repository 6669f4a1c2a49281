#include "core/passes/op.h"
#include "core/io/weights.h"

#include <algorithm>
#include <ranges>

namespace graphlens {
namespace {

/// An absent value among variadic inputs is allowed, and has no meaning.
bool has_gap_in_list(const Node& node, const OpSchema& schema) {
  return !schema.inputs.empty() && schema.inputs.back().kind == PortKind::variadic &&
         std::ranges::any_of(node.inputs | std::views::drop(schema.inputs.size() - 1), &Name::empty);
}

}  // namespace

Op Op::standard(Rewriter& rewriter, NodeId node) {
  const Node& record = rewriter.index()[node];
  const auto is_stated = [](const Attribute& attribute) { return attribute.reference.empty(); };
  const OpSchema* schema = rewriter.schema(node);
  const bool is_standard = record.domain.empty() && schema != nullptr && !has_gap_in_list(record, *schema);
  const bool is_plain =
      is_standard && !record.outputs.empty() && std::ranges::all_of(record.attributes, is_stated);
  return {rewriter, is_plain ? node : NodeId()};
}

bool Op::is(OpNames ops) const { return id_ && std::ranges::contains(ops, op_name()); }

ValueId Op::input(std::size_t slot) const {
  if (draft_ != nullptr) return rewriter_->scopes().find(graph(), input_name(slot));
  return id_ ? rewriter_->input(id_, slot) : ValueId();
}

Op Op::neighbour(ValueId made) const {
  const Index& index = rewriter_->index();
  if (!made || !index[made].producer || index[made].graph != graph()) return {};
  const NodeId found = rewriter_->producer(made, index[index[made].producer].op.text());
  return found ? standard(*rewriter_, found) : Op();
}

Op Op::producer(std::size_t slot) const { return id_ ? neighbour(input(slot)) : Op(); }

Op Op::only_reader() const {
  if (!id_ || !is_read_once()) return {};
  const auto uses = rewriter_->index().uses(output());
  if (uses.empty() || rewriter_->index().outputs(uses.front().node).empty()) return {};
  return neighbour(rewriter_->output(uses.front().node));
}

bool Op::has_other_results(std::size_t first) const {
  const Index& index = rewriter_->index();
  return std::ranges::any_of(index.outputs(id_) | std::views::drop(first),
                             [&](ValueId value) { return index[value].reads > 0; });
}

const Attribute* Op::attribute(std::string_view name) const {
  const Attribute* found = find_attribute(attributes(), name);
  if (found != nullptr && !found->reference.empty())
    throw NearMiss("each call sets its '{}': run inline-functions first", name);
  return found;
}

std::int64_t Op::integer(std::string_view name, std::int64_t otherwise) const {
  const Attribute* found = attribute(name);
  return found != nullptr && !found->integers().empty() ? found->integers().front() : otherwise;
}

float Op::real(std::string_view name, float otherwise) const {
  const Attribute* found = attribute(name);
  return found != nullptr && !found->reals().empty() ? found->reals().front() : otherwise;
}

std::string_view Op::text(std::string_view name, std::string_view otherwise) const {
  const Attribute* found = attribute(name);
  return found != nullptr && !found->strings().empty() ? found->strings().front() : otherwise;
}

Integers Op::integers(std::string_view name) const {
  const Attribute* found = attribute(name);
  return found != nullptr ? Integers(std::from_range, found->integers()) : Integers();
}

const Tensor* Op::constant(std::size_t slot) const {
  if (!id_) return nullptr;
  return input(slot) ? rewriter_->constant(input(slot)) : rewriter_->added_constant(input_name(slot));
}

std::optional<double> Op::scalar(std::size_t slot) const {
  const Tensor* tensor = constant(slot);
  if (tensor == nullptr || element_count(tensor->dims) != 1 || !Array::can_hold(tensor->dtype))
    return std::nullopt;
  return read(slot, "input").real(0);
}

std::optional<Integers> Op::list(std::string_view attribute, std::size_t slot) const {
  if (!has_input(slot)) return integers(attribute);
  if (constant(slot) == nullptr) return std::nullopt;
  return read(slot, attribute).integers();
}

Array Op::read(std::size_t slot, std::string_view role) const {
  if (const Tensor* tensor = constant(slot)) return array_of(rewriter_->model(), *tensor);
  if (input(slot) && rewriter_->index()[input(slot)].kind == ValueKind::input &&
      rewriter_->index()[input(slot)].initializer != nullptr) {
    throw NearMiss("the {} '{}' is a graph input, and its initializer only a default", role,
                   input_name(slot));
  }
  throw NearMiss("the {} '{}' is not a constant", role, input_name(slot));
}

Name Op::add_constant(std::string_view role, const Array& array) const {
  return rewriter_->add_constant(graph(), fmt::format("{}_{}", node().outputs.front(), role),
                                 tensor_of(*rewriter_, array));
}

void Op::attempt(const std::function<void(const Op&)>& rewrite) const {
  rewriter_->task().throw_if_cancelled();
  try {
    rewrite(*this);
  } catch (const NearMiss& miss) {
    skip(miss.what());
  }
}

void for_each_op(Rewriter& rewriter, OpNames ops, const std::function<void(const Op&)>& rewrite) {
  std::vector<Name> wanted;
  for (const std::string_view op : ops) wanted.push_back(rewriter.model().store.find(op));
  if (!wanted.empty() && std::ranges::all_of(wanted, &Name::empty)) return;

  for (const NodeId node : rewriter.nodes()) {
    if (!wanted.empty() && !std::ranges::contains(wanted, rewriter.index()[node].op)) continue;
    if (const Op op = Op::standard(rewriter, node); op && !rewriter.is_edited(node)) op.attempt(rewrite);
  }
}

Array array_of(const Model& model, const Tensor& tensor) try {
  if (!Array::can_hold(tensor.dtype)) throw NearMiss("tensors of {} are not computed with", tensor.dtype);
  return {tensor.dtype, {std::from_range, tensor.dims}, read_weights(model, tensor)};
} catch (const FileChanged&) {
  throw;
} catch (const IoError& error) {
  throw NearMiss("a constant cannot be read: {}", error.what());
}

Tensor tensor_of(Rewriter& rewriter, const Array& array) {
  return rewriter.make_tensor(array.dtype(), array.dims(), array.raw());
}

std::size_t axis_in(std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) throw NearMiss("a tensor of rank {} has no axis {}", rank, axis);
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

bool provably_same(std::span<const Dim> a, std::span<const Dim> b) {
  return std::ranges::equal(a, b, provably_equal);
}

bool provably_same(const Shape& a, const Shape& b) {
  return a && b && provably_same(std::span(*a), std::span(*b));
}

bool broadcasts_into(std::span<const std::int64_t> dims, const Shape& shape) {
  if (dims.empty()) return true;
  if (!shape || shape->size() < dims.size()) return false;
  return std::ranges::equal(dims, std::span(*shape).last(dims.size()),
                            [](std::int64_t size, const Dim& own) { return size == 1 || own.is(size); });
}

}  // namespace graphlens
