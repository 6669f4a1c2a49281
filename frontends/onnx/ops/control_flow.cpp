#include <algorithm>
#include <array>
#include <utility>

#include "core/ir/graph.h"
#include "frontends/onnx/ops/rules.h"

namespace graphlens::onnx {
namespace {

using Mode = SubgraphRunner::Mode;

const Graph& graph_in(const OpContext& op, std::string_view attribute) {
  return *op.attribute(attribute)->graphs().front();
}

[[noreturn]] void fail_at(const OpContext& op, std::string_view attribute, Code code, std::string message,
                          std::vector<Blame> blames = {}) {
  Finding finding = op.attribute_finding(attribute, "");
  finding.code = code;
  finding.message = std::move(message);
  finding.blames = std::move(blames);
  throw RuleFailure(std::move(finding));
}

void require_count(const OpContext& op, std::string_view attribute, std::string_view side, std::size_t count,
                   std::size_t needed, std::string_view reason) {
  if (count == needed) return;
  fail_at(op, attribute, Code::subgraph_signature,
          fmt::format("needs {} {}{} in its {} ({}), but that has {}", needed, side, needed == 1 ? "" : "s",
                      attribute, reason, count));
}

/// A value passes from an optional to its element and back: a loop's state may start as the one and go on as
/// the other.
Type unwrapped(const Type& type) {
  return type.kind == TypeKind::optional && type.element ? *type.element : type;
}

void require_body_type(const OpContext& op, const Type& passed, const Type& in_body, std::string_view what,
                       Name name, std::vector<Blame> blames) {
  if (!dtypes_conflict(unwrapped(passed), unwrapped(in_body))) return;
  fail_at(op, "body", Code::type_mismatch,
          fmt::format("needs {} as {} '{}' of its body, but that is {}", without_shapes(passed), what, name,
                      without_shapes(in_body)),
          std::move(blames));
}

void select_sizes(const Dim& truth, const Shape& if_true, const Shape& if_false, Shape& result) {
  if (!if_true || !if_false || if_true->size() != if_false->size()) return;
  std::ranges::transform(*if_true, *if_false, result.emplace(if_true->size()).begin(),
                         [&](const Dim& a, const Dim& b) { return select(truth, a, b); });
}

void if_then_else(OpContext& op) {
  const std::array<std::string_view, 2> branches{"then_branch", "else_branch"};
  for (const std::string_view branch : branches) {
    require_count(op, branch, "input", graph_in(op, branch).inputs.size(), 0,
                  "a branch takes no inputs, and reads outer values by name");
    require_count(op, branch, "output", graph_in(op, branch).outputs.size(), op.output_count(),
                  "as many as the node has");
  }
  require_single(op, 0);
  const Dim condition = op.scalar(0);
  const auto mode_of = [&](bool is_then) {
    if (!condition.is_number()) return Mode::conditional;
    return condition.is(0) == is_then ? Mode::untaken : Mode::certain;
  };
  op.subgraphs().set_guard(graph_in(op, branches[0]), condition);
  op.subgraphs().set_guard(graph_in(op, branches[1]), 1 - condition);
  const auto if_true = op.subgraphs().run(graph_in(op, branches[0]), {}, mode_of(true));
  const auto if_false = op.subgraphs().run(graph_in(op, branches[1]), {}, mode_of(false));
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    const Type& a = if_true[slot]->type;
    const Type& b = if_false[slot]->type;
    if (dtypes_conflict(a, b)) {
      throw RuleFailure(
          {.code = Code::type_mismatch,
           .message = fmt::format("gets {} from its then_branch and {} from its else_branch for output {}",
                                  without_shapes(a), without_shapes(b), slot),
           .part = Part::output,
           .slot = static_cast<std::uint32_t>(slot)});
    }
    if (condition.is_number() || same(if_true[slot], if_false[slot])) {
      op.output(slot) = *(condition.is(0) ? if_false : if_true)[slot];
    } else {
      op.output(slot).type = refine(refine(common_type(a, b), without_shapes(a)), without_shapes(b));
      select_sizes(condition, a.shape, b.shape, op.output(slot).type.shape);
      if (a.shape == b.shape && is_integer(a.dtype))
        select_sizes(condition, if_true[slot]->elements, if_false[slot]->elements, op.output(slot).elements);
    }
  }
}

/// Runs a body until the types of its state hold for every iteration. The state is `count` values, from
/// `first_input` of the body's inputs and from `first_output` of its outputs.
std::vector<FactPtr> iterate(const OpContext& op, std::vector<FactPtr>& inputs, std::size_t first_input,
                             std::size_t first_output, std::size_t count, Mode mode) {
  constexpr int most_tries = 3;
  const Graph& body = graph_in(op, "body");
  const std::span<FactPtr> state = std::span(inputs).subspan(first_input, count);
  for (int attempt = op.subgraphs().may_iterate() ? 0 : most_tries;; ++attempt) {
    for (FactPtr& fact : state)
      fact = carried_on(*fact, {attempt < most_tries ? fact->type : without_shapes(fact->type)});
    std::vector<FactPtr> outputs = op.subgraphs().run(body, inputs, mode);
    // Going on from a fault would blur the very shapes that show it.
    bool is_settled = true;
    for (std::size_t i = 0; i < count && attempt < most_tries && !op.subgraphs().failed(body); ++i) {
      const Type& before = state[i]->type;
      Type after = refine(common_type(before, outputs[first_output + i]->type), without_shapes(before));
      is_settled &= after == before;
      state[i] = carried_on(*state[i], {std::move(after)});
    }
    if (is_settled) return outputs;
  }
}

/// The iteration number or the condition, as the body gets it: a scalar, unless it declares a list of one.
FactPtr loop_scalar(const Declaration& declared, DType dtype, std::optional<Dims> elements = std::nullopt) {
  return share({Type::tensor(dtype, declared.type.dims.empty() ? Dims() : Dims{1}), std::move(elements)});
}

Type stacked(Type slice, std::size_t axis, const Dim& count) {
  if (slice.shape) slice.shape->insert(slice.shape->begin() + static_cast<std::ptrdiff_t>(axis), count);
  return slice;
}

void loop(OpContext& op) {
  const Graph& body = graph_in(op, "body");
  const std::size_t carried = std::max<std::size_t>(op.input_count(), 2) - 2;
  require_count(op, "body", "input", body.inputs.size(), carried + 2,
                "the iteration number, the condition and each carried value");
  require_count(op, "body", "output", body.outputs.size(), std::max(op.output_count(), carried) + 1,
                "the condition, each carried value and each scan output");
  require_single(op, 0);
  require_single(op, 1);

  // The body runs only while the condition holds.
  std::vector<FactPtr> inputs{loop_scalar(*body.inputs[0], DType::int64),
                              loop_scalar(*body.inputs[1], DType::boolean, Dims{1})};
  for (std::size_t i = 0; i < carried; ++i) inputs.push_back(op.shared_input(i + 2));
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    require_body_type(op, inputs[slot]->type, type_of(body.inputs[slot]->type), "input",
                      body.inputs[slot]->name, {Blame::dtype(slot)});
  }
  const Dim has_trips = op.has_input(0) ? less(0, op.scalar(0)) : 1;
  const Dim starts = op.has_input(1) ? op.scalar(1) : 1;
  const Dim runs = has_trips.is(0) || starts.is(0) ? 0 : has_trips * starts;
  op.subgraphs().set_guard(body, runs);
  std::vector<FactPtr> outputs =
      iterate(op, inputs, 2, 1, carried, runs.is(0) ? Mode::untaken : Mode::certain);
  require_body_type(op, Type::tensor(DType::boolean), outputs[0]->type, "output", body.outputs[0]->name, {});

  const bool never_stops_early = outputs[0]->elements == Dims{1} && (!op.has_input(1) || op.scalar(1).is(1));
  const Dim trips = never_stops_early ? max(op.scalar(0), 0) : Dim();
  // Each iteration number is reached. What stands under an If in the body may see only some of them.
  if (trips.is_known() && !trips.is(0) && std::ranges::none_of(body.nodes, &Node::has_subgraphs) &&
      !op.subgraphs().failed(body)) {
    Fact iteration = *inputs[0];
    set_range(iteration, ValueRange{0, trips - 1});
    inputs[0] = share(std::move(iteration));
    outputs = op.subgraphs().run(body, inputs, Mode::certain);
  }
  for (std::size_t i = 0; i + 1 < outputs.size(); ++i) {
    const Type& returned = outputs[i + 1]->type;
    if (i >= carried) {
      op.output(i).type = stacked(returned, 0, trips);
      continue;
    }
    const Type& state = inputs[i + 2]->type;
    require_body_type(op, state, returned, "output", body.outputs[i + 1]->name, {Blame::dtype(i + 2)});
    const Type& kind_from = returned.kind != TypeKind::unknown ? returned : state;
    op.output(i).type =
        provably_at_most(1, trips)
            ? returned
            : refine(refine(common_type(state, returned), without_shapes(kind_from)), without_shapes(state));
  }
}

Numbers scan_axes(const OpContext& op, std::string_view attribute, std::size_t count) {
  Numbers axes = op.integers(attribute).value_or(Numbers(count));
  if (axes.size() != count) op.fail_attribute(attribute, "with {} values, but needs {}", axes.size(), count);
  return axes;
}

void scan(OpContext& op) {
  const Graph& body = graph_in(op, "body");
  const std::int64_t scanned = op.integer("num_scan_inputs", 0);
  if (scanned < 1 || std::cmp_greater(scanned, op.input_count()))
    op.fail_attribute("num_scan_inputs", "{}, but that must be from 1 to its number of inputs, {}", scanned,
                      op.input_count());
  const std::size_t carried = op.input_count() - static_cast<std::size_t>(scanned);
  require_count(op, "body", "input", body.inputs.size(), op.input_count(), "as many as the node has");
  require_count(op, "body", "output", body.outputs.size(), std::max(op.output_count(), carried),
                "each state and each scan output");
  const Numbers input_axes = scan_axes(op, "scan_input_axes", op.input_count() - carried);
  const Numbers output_axes = scan_axes(op, "scan_output_axes", body.outputs.size() - carried);

  std::vector<FactPtr> inputs;
  Dim length;
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) {
    Type type = op.input(slot).type;
    if (slot >= carried && type.shape) {
      const std::size_t axis = normalize_axis(op, input_axes[slot - carried], type.shape->size(),
                                              {.attribute = "scan_input_axes"});
      length = merge(length, require_equal(op, {carried, input_axes[0]}, {slot, input_axes[slot - carried]},
                                           "the scanned length"));
      type.shape->erase(type.shape->begin() + static_cast<std::ptrdiff_t>(axis));
    }
    require_body_type(op, type, type_of(body.inputs[slot]->type), "input", body.inputs[slot]->name,
                      {Blame::dtype(slot)});
    // Unlike a Loop's, each iteration gets the same shapes.
    if (const Type stated = type_of(body.inputs[slot]->type); shapes_conflict(type, stated)) {
      op.report({.message = fmt::format("passes {} to its body, which declares '{}' as {}", type,
                                        body.inputs[slot]->name, stated),
                 .blames = {Blame::shape(slot)},
                 .depends_on_shapes = true});
      type.shape.reset();
    }
    inputs.push_back(share({std::move(type)}));
  }

  op.subgraphs().set_guard(body, 1);
  // A Scan's state keeps its shape.
  const std::vector<FactPtr> outputs = op.subgraphs().run(body, inputs, Mode::certain);
  for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
    const Type& returned = outputs[slot]->type;
    if (slot >= carried) {
      const std::size_t axis =
          returned.shape ? normalize_axis(op, output_axes[slot - carried], returned.shape->size() + 1,
                                          {.attribute = "scan_output_axes"})
                         : 0;
      op.output(slot).type = stacked(returned, axis, length);
      continue;
    }
    const Type& state = inputs[slot]->type;
    require_body_type(op, state, returned, "output", body.outputs[slot]->name, {Blame::dtype(slot)});
    if (shapes_conflict(state, returned)) {
      fail_at(
          op, "body", Code::shape_mismatch,
          fmt::format("starts with the state {}, but its body returns {} for it", op.show(slot), returned),
          {Blame::shape(slot)});
    }
    op.output(slot).type = refine(state, returned);
  }
}

constexpr auto control_flow_table = std::to_array<Binding>({
    {"If", if_then_else},
    {"Loop", loop},
    {"Scan", scan, 9},
});

}  // namespace

std::span<const Binding> control_flow_rules() { return control_flow_table; }

}  // namespace graphlens::onnx
