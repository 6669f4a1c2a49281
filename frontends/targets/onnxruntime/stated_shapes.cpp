// onnxruntime keeps a stated size wherever its own inference finds no other number. So one that was left from
// a traced run, after an input's axis was opened, is believed.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/analysis/analysis.h"
#include "core/index/labels.h"
#include "frontends/targets/onnxruntime/loader.h"

namespace graphlens::onnx::runtime {
namespace {

/// An axis whose stated size is a number, where inference finds one that varies.
struct StaleSize {
  ValueId value;
  std::size_t axis = 0;
  std::int64_t stated = 0;
};

/// An exporter may rightly state 1 for `min(sequence, 1)`, so a formula is tried at some sizes.
bool may_differ(const Dim& formula, std::int64_t stated) {
  return formula.is_symbolic() && std::ranges::any_of(std::array{1009, 4096}, [&](std::int64_t size) {
           const Dim number = formula.substitute([&](std::string_view) { return size; });
           return number.is_number() && !number.is(stated);
         });
}

std::optional<StaleSize> stale_size_of(const Analysis& open, ValueId value) {
  const ValueEntry& entry = open.index()[value];
  const Shape& computed = open.type(value).shape;
  if (!entry.producer || entry.declaration == nullptr || !computed) return std::nullopt;
  const Type stated = type_of(entry.declaration->type);
  // Where it sees a conflict, it forgets the statement.
  if (!stated.shape || shapes_conflict(open.type(value), stated)) return std::nullopt;
  for (std::size_t axis = 0; axis < computed->size(); ++axis) {
    if ((*stated.shape)[axis].is_number() && may_differ((*computed)[axis], (*stated.shape)[axis].number()))
      return StaleSize{value, axis, (*stated.shape)[axis].number()};
  }
  return std::nullopt;
}

/// Whether a Shape's result is used for a size that varies, and not only for the others.
bool passes_on_open_size(const Analysis& open, ValueId sizes) {
  const auto is_fixed = [&](ValueId value) {
    const std::optional<Dims>& elements = open.fact(value).elements;
    return elements && std::ranges::all_of(*elements, &Dim::is_number);
  };
  const Index& index = open.index();
  return !is_fixed(sizes) &&
         (index.uses(sizes).empty() || std::ranges::any_of(index.uses(sizes), [&](Use use) {
            return !std::ranges::all_of(index.outputs(use.node), is_fixed);
          }));
}

/// The Shape that is folded to the stale size, or the If that has no room for another; or none.
NodeId node_broken_by(const Analysis& open, const StaleSize& stale, std::set<ValueId>& seen) {
  const Index& index = open.index();
  const GraphEntry& graph = index[index[stale.value].graph];
  if (graph.owner && index[graph.owner].op == "If" && std::ranges::contains(graph.outputs, stale.value))
    return graph.owner;
  if (!numbers_of(*type_of(index[stale.value].declaration->type).shape)) return {};
  // Its inference carries the shape through ops that compute element by element.
  for (std::vector pending{stale.value}; !pending.empty();) {
    const ValueId value = pending.back();
    pending.pop_back();
    if (!seen.insert(value).second) continue;
    for (const Use use : index.uses(value)) {
      if (index.outputs(use.node).empty()) continue;
      const ValueId result = index.outputs(use.node)[0];
      if (index[use.node].op == "Shape" && passes_on_open_size(open, result)) return use.node;
      if (index.inputs(use.node).size() == 1 && open.type(result).shape == open.type(value).shape)
        pending.push_back(result);
    }
  }
  return {};
}

Diagnostic diagnose(const Analysis& analysis, const Analysis& open, const StaleSize& stale, NodeId broken) {
  const Index& index = analysis.index();
  const Dim given = analysis.type(stale.value).shape.value_or(Dims(stale.axis + 1)).at(stale.axis);
  const std::string effect = !broken ? "a buffer that it reuses may not fit"
                             : index[broken].op == "If"
                                 ? fmt::format("{} cannot return it", describe(index[broken]))
                                 : fmt::format("{} gives that number", describe(index[broken]));
  return {.code = Code::converter_hazard,
          .severity = broken && given.is_number() ? Severity::error : Severity::warning,
          .at = at_value(index, stale.value),
          .message = fmt::format(
              "'{}' states {} for axis {}, which is {}; onnxruntime believes that, so at any other size {}",
              index[stale.value].name, stale.stated, stale.axis, (*open.type(stale.value).shape)[stale.axis],
              effect),
          .help = std::string(believed_shape.cure),
          .rule = std::string(believed_shape.name)};
}

}  // namespace

std::vector<Diagnostic> find_believed_shapes(const Analysis& analysis, const Task& task) {
  const Index& index = analysis.index();
  const auto is_open = [&](ValueId input) {
    const Shape shape = type_of(index[input].declaration->type).shape;
    return shape && !numbers_of(*shape);
  };
  const auto states_shape = [&](ValueId value) {
    return index[value].producer && index[value].declaration != nullptr &&
           (index[value].graph != main_graph || !index.uses(value).empty());
  };
  if (std::ranges::none_of(index[main_graph].inputs, is_open) ||
      std::ranges::none_of(index.values(), states_shape))
    return {};
  // The runtime infers shapes as it loads, before it sees an input.
  std::optional<Analysis> as_loaded;
  if (!analysis.given_shapes().empty())
    as_loaded.emplace(analysis.shared_model(), AnalysisOptions{.custom_ops = analysis.options().custom_ops},
                      &analysis, task);
  const Analysis& open = as_loaded ? *as_loaded : analysis;

  std::vector<Diagnostic> found;
  std::set<ValueId> seen;
  for (const ValueId value : index.values()) {
    const auto stale = states_shape(value) && index[index[value].graph].function == nullptr
                           ? stale_size_of(open, value)
                           : std::nullopt;
    const Shape& given = analysis.type(value).shape;
    if (!stale || (given && (stale->axis >= given->size() || (*given)[stale->axis].is(stale->stated))))
      continue;
    const NodeId broken = node_broken_by(open, *stale, seen);
    if (broken) return {diagnose(analysis, open, *stale, broken)};
    if (found.empty()) found.push_back(diagnose(analysis, open, *stale, broken));
  }
  return found;
}

}  // namespace graphlens::onnx::runtime
