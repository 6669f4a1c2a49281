#include "frontends/onnx/passes/expansions/builder.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/ops/dialect.h"
#include "frontends/onnx/dtypes.h"

namespace graphlens::onnx::passes {

const OpSchema& Builder::schema_of(std::string_view op) const {
  if (node_.opset() < 7) throw NearMiss("ops broadcast otherwise before opset 7: run convert-opset first");
  const OpLookup found = node_.rewriter().backend().dialect().find_op({}, op, node_.opset());
  if (found.schema == nullptr || (found.problem && found.problem->severity == Severity::error))
    throw NearMiss("opset {} has no {} to write it with", node_.opset(), op);
  return *found.schema;
}

std::int64_t Builder::checked_axis(std::int64_t axis) const {
  if (axis < 0 && node_.opset() < 11) throw NearMiss("negative axes came with opset 11");
  return axis;
}

NodeDraft& Builder::append(std::string_view op, std::vector<Name> inputs) {
  Rewriter& rewriter = node_.rewriter();
  const Node& origin = node_.node();
  const Name stem = origin.name.empty() ? origin.outputs.front() : origin.name;
  NodeDraft& draft = drafts_.emplace_back(rewriter.store()).set_op(op);
  draft.name = rewriter.fresh_name(fmt::format("{}_{}", stem, op));
  draft.inputs = std::move(inputs);
  draft.outputs = {rewriter.fresh_name(fmt::format("{}_out", draft.name))};
  draft.details = {.doc = origin.details->doc, .metadata = origin.details->metadata};
  return draft;
}

void Builder::infer_dtypes(const NodeDraft& draft) {
  const OpSchema& schema = schema_of(draft.op.text());
  std::vector<DType> bound;
  bound.reserve(schema.type_parameters.size());
  for (const TypeParameter& parameter : schema.type_parameters)
    bound.push_back(parameter.allowed.tensors.only());
  for (std::size_t slot = 0; slot < draft.inputs.size(); ++slot) {
    const Port* port = schema.input_port(slot);
    if (port == nullptr) throw NearMiss("at opset {}, {} has no input {}", node_.opset(), draft.op, slot);
    const DType given = dtype(draft.inputs[slot]);
    if (given == DType::unknown || !port->type_parameter) continue;
    if (!schema.type_parameters[*port->type_parameter].allowed.allows(Type::tensor(given)))
      throw NearMiss("at opset {}, {} takes no {}", node_.opset(), draft.op, given);
    bound[*port->type_parameter] = given;
  }
  for (std::size_t slot = 0; slot < draft.outputs.size(); ++slot) {
    const Port* port = schema.output_port(slot);
    if (port != nullptr && port->type_parameter && !draft.outputs[slot].empty())
      dtypes_[draft.outputs[slot].id()] = bound[*port->type_parameter];
  }
}

NodeDraft& Builder::add(std::string_view op, std::vector<Name> inputs) {
  NodeDraft& draft = append(op, std::move(inputs));
  infer_dtypes(draft);
  return draft;
}

NodeDraft& Builder::again(std::vector<Name> inputs) {
  NodeDraft& draft = append(node_.op_name(), std::move(inputs));
  draft.attributes.assign_range(node_.attributes());
  if (node_.outputs().front().empty()) draft.outputs.front() = {};
  for (const Name output : node_.outputs().subspan(1))
    draft.outputs.push_back(output.empty() ? output : node_.rewriter().fresh_name(output.text()));
  infer_dtypes(draft);
  return draft;
}

Name Builder::chain(std::string_view op, std::span<const Name> inputs) {
  Name result = inputs.front();
  for (const Name next : inputs.subspan(1)) result = (*this)(op, {result, next});
  return result;
}

DType Builder::dtype(Name value) const {
  if (value.empty()) return DType::unknown;
  if (const auto found = dtypes_.find(value.id()); found != dtypes_.end()) return found->second;
  Rewriter& rewriter = node_.rewriter();
  if (const Tensor* added = rewriter.added_constant(value)) return added->dtype;
  return rewriter.type(rewriter.scopes().find(node_.graph(), value)).dtype;
}

Name Builder::constant(const Array& array) { return node_.add_constant("const", array); }

Name Builder::list(const Integers& values) {
  const Name name = constant(Array::of(values));
  lists_[name.id()] = values;
  return name;
}

const Integers* Builder::numbers(Name value) const {
  const auto found = lists_.find(value.id());
  return found != lists_.end() ? &found->second : nullptr;
}

Name Builder::number(Name like, double value) {
  if (dtype(like) == DType::unknown) throw NearMiss("the dtype of '{}' is not known", node_.input_name(0));
  return number(dtype(like), value);
}

Name Builder::size(std::size_t slot, std::int64_t axis) {
  if (const Dim known = dim_of(node_, slot, axis); known.is_number()) return list({known.number()});
  return slice((*this)("Shape", {node_.input_name(slot)}), 0, axis, axis == -1 ? to_the_end : axis + 1);
}

Name Builder::count_to(Name size) {
  constexpr std::int64_t most_stored = 4096;
  if (const Integers* known = numbers(size); known != nullptr && known->front() <= most_stored)
    return list(axes_between(0, static_cast<std::size_t>(known->front())));
  return (*this)("Range", {number(DType::int64, 0), squeeze(size, {0}), number(DType::int64, 1)});
}

Name Builder::arithmetic(std::string_view op, Name a, Name b) {
  const Integers* left = numbers(a);
  const Integers* right = numbers(b);
  if (left == nullptr || right == nullptr) return (*this)(op, {a, b});
  const Dim x = left->front();
  const Dim y = right->front();
  Dim result = op == "Add" ? x + y : x - y;
  if (op == "Mul") result = x * y;
  if (op == "Div") result = y.is(0) ? Dim() : truncated_div(x, y);
  return result.is_number() ? list({result.number()}) : (*this)(op, {a, b});
}

Name Builder::cast(Name value, DType to) {
  if (dtype(value) == to) return value;
  const Name result = add("Cast", {value}).set_integer("to", code_of(to)).output();
  dtypes_[result.id()] = to;
  return result;
}

Name Builder::concat(std::vector<Name> values, std::int64_t axis) {
  if (values.size() == 1) return values.front();
  if (!std::ranges::all_of(values, [&](Name value) { return numbers(value) != nullptr; }))
    return add("Concat", std::move(values)).set_integer("axis", checked_axis(axis)).output();
  Integers joined;
  for (const Name value : values) joined.append_range(*numbers(value));
  return list(joined);
}

Name Builder::gather(Name data, Name indices, std::int64_t axis) {
  return add("Gather", {data, indices}).set_integer("axis", axis).output();
}

Name Builder::pad(Name x, const Integers& pads, double value) {
  if (std::ranges::all_of(pads, [](std::int64_t amount) { return amount == 0; })) return x;
  NodeDraft& draft = add("Pad", {x}).set_string("mode", "constant");
  if (node_.opset() < 11)
    return draft.set_integers("pads", pads).set_real("value", static_cast<float>(value)).output();
  draft.inputs = {x, list(pads), number(x, value)};
  return draft.output();
}

Name Builder::slice(Name x, std::int64_t axis, std::int64_t start, std::int64_t end, std::int64_t step) {
  const Integers axes{checked_axis(axis)};
  if (node_.opset() >= 10) return (*this)("Slice", {x, list({start}), list({end}), list(axes), list({step})});
  if (step != 1) throw NearMiss("a Slice has steps only from opset 10");
  NodeDraft& draft = add("Slice", {x}).set_integers("axes", axes);
  return draft.set_integers("starts", Integers{start}).set_integers("ends", Integers{end}).output();
}

Name Builder::transpose(Name x, const Integers& perm) {
  return std::ranges::is_sorted(perm) ? x : add("Transpose", {x}).set_integers("perm", perm).output();
}

Name Builder::unsqueeze(Name x, const Integers& axes) {
  if (axes.empty()) return x;
  Rewriter& rewriter = node_.rewriter();
  const Tensor* stored = rewriter.added_constant(x);
  if (stored == nullptr) stored = rewriter.constant(rewriter.scopes().find(node_.graph(), x));
  if (stored == nullptr || axes.front() < 0) return along("Unsqueeze", x, axes).output();
  Integers dims(std::from_range, stored->dims);
  for (const std::int64_t axis : axes) dims.insert(dims.begin() + axis, 1);
  Tensor reshaped = *stored;
  reshaped.dims = rewriter.store().copy(dims);
  return rewriter.add_constant(node_.graph(), x.text(), reshaped);
}

NodeDraft& Builder::along(std::string_view op, Name x, const Integers& axes) {
  for (const std::int64_t axis : axes) std::ignore = checked_axis(axis);
  if (schema_of(op).attribute("axes") != nullptr) return add(op, {x}).set_integers("axes", axes);
  return add(op, {x, list(axes)});
}

void Builder::rename(Name from, Name to) {
  for (NodeDraft& draft : drafts_) {
    std::ranges::replace(draft.inputs, from, to);
    std::ranges::replace(draft.outputs, from, to);
  }
}

void Builder::require_expressible(const NodeDraft& draft) const {
  const OpSchema& schema = schema_of(draft.op.text());
  for (const Attribute& attribute : draft.attributes) {
    if (schema.attribute(attribute.name.text()) == nullptr)
      throw NearMiss("at opset {}, {} has no attribute '{}'", node_.opset(), draft.op, attribute.name);
  }
  if (node_.opset() < 8 && (draft.op == "Max" || draft.op == "Min"))
    throw NearMiss("at opset {}, {} does not broadcast", node_.opset(), draft.op);
}

void Builder::finish(const std::vector<Name>& results) {
  const std::span<const Name> outputs = node_.node().outputs;
  std::set<std::uint32_t> needed;
  std::vector<Name> pending = results;
  pending.resize(outputs.size());
  for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
    const Name result = pending[slot];
    if (result.empty() && node_.rewriter().index()[node_.output(slot)].reads > 0)
      throw NearMiss("its output '{}' is read", outputs[slot]);
    if (outputs[slot].empty() || result.empty()) continue;
    // What nothing reads is not computed, unless it is all that the node gave.
    if (slot > 0 && node_.rewriter().index()[node_.output(slot)].reads == 0) continue;
    const auto makes = [&](const NodeDraft& draft) { return std::ranges::contains(draft.outputs, result); };
    if (needed.contains(result.id()) || std::ranges::none_of(drafts_, makes)) {
      append("Identity", {result}).outputs = {outputs[slot]};
    } else {
      rename(result, outputs[slot]);
      std::ranges::replace(pending, result, outputs[slot]);
    }
    needed.insert(outputs[slot].id());
  }

  std::vector<NodeDraft*> kept;
  for (NodeDraft& draft : drafts_ | std::views::reverse) {
    const auto is_needed = [&](Name output) { return !output.empty() && needed.contains(output.id()); };
    if (std::ranges::none_of(draft.outputs, is_needed)) continue;
    require_expressible(draft);
    kept.push_back(&draft);
    for (const Name input : draft.inputs) needed.insert(input.id());
  }
  if (!kept.empty()) kept.front()->name = node_.node().name;
  Rewriter& rewriter = node_.rewriter();
  for (const NodeDraft* draft : kept | std::views::reverse)
    rewriter.insert_before(node_.id(), *draft->build()).origins = {&node_.node()};
  rewriter.remove(node_.id());
}

Integers axes_between(std::size_t first, std::size_t end) {
  Integers axes;
  for (std::size_t axis = first; axis < end; ++axis) axes.push_back(static_cast<std::int64_t>(axis));
  return axes;
}

Dim dim_of(const Op& node, std::size_t slot, std::int64_t axis) {
  const Shape& shape = node.input_type(slot).shape;
  return shape ? (*shape)[axis_in(axis, shape->size())] : Dim();
}

Integers part_sizes(const Op& split, std::size_t axis) {
  Integers sizes;
  for (std::size_t slot = 0; slot < split.outputs().size(); ++slot) {
    const Shape& shape = split.rewriter().type(split.output(slot)).shape;
    if (!shape || !(*shape)[axis].is_number()) throw NearMiss("the sizes of its parts are not fixed");
    sizes.push_back((*shape)[axis].number());
  }
  return sizes;
}

std::int64_t size_of(const Op& node, std::size_t slot, std::int64_t axis) {
  if (const Dim size = dim_of(node, slot, axis); size.is_number()) return size.number();
  throw NearMiss("the size of axis {} of '{}' is not fixed; set-input-shapes may fix it", axis,
                 node.input_name(slot));
}

}  // namespace graphlens::onnx::passes
