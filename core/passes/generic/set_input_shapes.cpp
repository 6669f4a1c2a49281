#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/analysis/input_shape.h"
#include "core/index/interface.h"
#include "core/index/labels.h"
#include "core/passes/batch.h"
#include "core/passes/generic/list.h"
#include "core/passes/rewriter.h"

namespace graphlens {
namespace {

/// The stated type of a value that was inferred as `before`, and is now inferred as `after`.
Type updated(Type stated, const Type& before, const Type& after, bool keeps_sizes) {
  if (stated.element) {
    const auto element_of = [](const Type& type) { return type.element ? *type.element : Type(); };
    stated.element = std::make_shared<const Type>(
        updated(*stated.element, element_of(before), element_of(after), keeps_sizes));
  }
  if (!stated.shape) return stated;
  if (after.shape && after.shape->size() != stated.shape->size()) stated.shape = after.shape;
  const bool is_comparable = before.shape && before.shape->size() == stated.shape->size();
  for (std::size_t axis = 0; axis < stated.shape->size(); ++axis) {
    Dim& dim = (*stated.shape)[axis];
    const Dim now = after.shape ? (*after.shape)[axis] : Dim();
    if (now.is_known()) {
      if (!is_comparable || (*before.shape)[axis] != now) dim = now;
    } else if (dim.is_number() && !keeps_sizes) {
      dim = Dim();
    }
  }
  return stated;
}

/// The values whose shapes may follow from those of `sources`.
IdVector<ValueId, bool> downstream_of(const Index& index, std::vector<ValueId> sources) {
  IdVector<ValueId, bool> reached(index.values().size());
  IdVector<NodeId, bool> visited(index.nodes().size());
  const auto reach = [&](const auto& values) {
    for (const ValueId value : values) {
      if (!reached[value]) sources.push_back(value);
      reached[value] = true;
    }
  };
  while (!sources.empty()) {
    const ValueId value = sources.back();
    sources.pop_back();
    for (const Use& use : index.uses(value)) {
      for (NodeId node = use.node; node && !visited[node]; node = index[index.graph_of(node)].owner) {
        visited[node] = true;
        reach(index.outputs(node));
        for (const GraphId graph : index.subgraphs(node)) reach(inputs_of(index, graph));
      }
    }
  }
  return reached;
}

/// A node that runs functions may state their results among its attributes.
void forget_shapes_of_calls(Rewriter& rewriter, const Analysis& after,
                            const IdVector<ValueId, bool>& is_affected) {
  const Index& index = rewriter.index();
  for (const NodeId node : index.nodes()) {
    if (!index[node].names_functions || index.outputs(node).empty()) continue;
    if (index.graph_of(node) == main_graph && !is_affected[index.outputs(node)[0]]) continue;
    std::vector<Type> outputs;
    for (const ValueId value : index.outputs(node)) outputs.push_back(without_shapes(after.type(value)));
    rewriter.backend().state_types(rewriter.edit(node), {}, outputs);
  }
}

/// A function states the shapes that it was traced at, and a subgraph's input nodes those that it was built
/// for.
void forget_shapes_in_bodies(Rewriter& rewriter, const Index& index,
                             const IdVector<ValueId, bool>& is_affected) {
  for (const ValueId value : index.values()) {
    const ValueEntry& entry = index[value];
    const bool is_stale =
        index[entry.graph].function != nullptr || (entry.graph != main_graph && is_affected[value]);
    if (!is_stale || entry.declaration == nullptr || !entry.declaration->type.has_shape) continue;
    rewriter.restate(value, without_shapes(type_of(entry.declaration->type)));
  }
}

/// Runtimes infer both branches of a conditional in a function too, where no one call can decide it for good.
void require_undecided_in_functions(Rewriter& rewriter, const std::vector<InputShape>& shapes) {
  const Index& index = rewriter.index();
  std::vector<NodeId> conditionals = rewriter.nodes();
  std::erase_if(conditionals, [&](NodeId node) {
    return index[index.graph_of(node)].function == nullptr || index.subgraphs(node).size() != 2;
  });
  if (conditionals.empty() || index.rules().functions_are_called) return;
  const Analysis& before = rewriter.checked();
  AnalysisOptions options = before.options();
  options.input_shapes = shapes;
  const Analysis after(before.shared_model(), std::move(options), &before, rewriter.task());
  for (const NodeId node : conditionals) {
    const auto is_decided = [&](const Analysis& analysis) {
      const std::optional<Dims>& condition = analysis.fact(rewriter.input(node, 0)).elements;
      return condition && numbers_of(*condition);
    };
    if (is_decided(after) && !is_decided(before)) {
      throw Refusal(fmt::format("the shapes decide {}, which lies in a function: run inline-functions first",
                                describe(index[node])),
                    node);
    }
  }
}

/// Of each fixed shape that some value loses: the axes that change.
using LostShapes = std::map<std::vector<std::int64_t>, std::set<std::size_t>>;

void add_lost_shape(LostShapes& lost, const Shape& before, const Shape& after) {
  const auto sizes = before && after ? numbers_of(*before) : std::nullopt;
  if (!sizes) return;
  for (std::size_t axis = 0; axis < sizes->size(); ++axis) {
    if (after->size() != sizes->size() || ((*after)[axis].is_known() && (*after)[axis] != (*before)[axis]))
      lost[{sizes->begin(), sizes->end()}].insert(axis);
  }
}

/// `Shape` for `dense/Shape_1`.
std::string_view role_in_name(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  return name.substr(0, name.find_last_not_of("_0123456789") + 1);
}

/// Where a shape is fixed, exporters write a query of it, or the length of a loop over it, as a constant.
/// That keeps the name of what it stands for, in any format.
bool holds_lost_size(const Analysis& analysis, NodeId node, const LostShapes& lost) {
  const Index& index = analysis.index();
  const auto elements_of = [&](NodeId producer) {
    const auto outputs = index.outputs(producer);
    const bool is_known = !outputs.empty() && outputs[0] && analysis.fact(outputs[0]).elements;
    return is_known ? numbers_of(*analysis.fact(outputs[0]).elements) : std::nullopt;
  };
  const std::string_view role = role_in_name(index[node].name.text());
  const auto held = index[node].inputs.empty() ? elements_of(node) : std::nullopt;
  if (!held) return false;
  if (role == "num_elements" && held->size() == 1) {
    return std::ranges::any_of(
        lost, [&](const auto& shape) { return shape.second.contains(0) && shape.first[0] == held->front(); });
  }
  const auto shape = role == "Shape" ? lost.find({held->begin(), held->end()}) : lost.end();
  if (shape == lost.end()) return false;
  // A reader may pick only sizes that stay.
  return std::ranges::any_of(index.uses(index.outputs(node)[0]), [&](const Use& use) {
    const auto picked = use.node ? elements_of(use.node) : std::nullopt;
    return !picked || std::ranges::any_of(shape->second, [&](std::size_t axis) {
      return std::ranges::contains(*picked, shape->first[axis]);
    });
  });
}

void require_no_lost_size_in_constants(const Analysis& before, const Analysis& after, LostShapes lost) {
  const Index& index = before.index();
  for (const ValueId value : index.values())
    add_lost_shape(lost, before.type(value).shape, after.type(value).shape);
  for (const NodeId node : index.nodes()) {
    if (!holds_lost_size(before, node, lost)) continue;
    throw Refusal(
        fmt::format("{} holds a fixed size that would change: export the model again, at the new shape "
                    "or with that size open",
                    describe(index[node])),
        node);
  }
}

void warn_of_fixed_size(Rewriter& rewriter, ValueId input, const Dims& stated, const Dims& given) {
  rewriter.report(
      {.code = Code::shape_mismatch,
       .severity = Severity::warning,
       .at = at_value(rewriter.index(), input),
       .message = fmt::format("a fixed size or the rank of input '{}' changes, from {} to {}; constants "
                              "in the model may still hold the old one, and give wrong numbers",
                              rewriter.index()[input].name, to_string(stated), to_string(given)),
       .help = "Compare the results with those of the source model, or export it again."});
}

/// A model cannot keep a name such as "None".
Shape as_stored(Rewriter& rewriter, const Dims& dims) {
  return type_of(declare(rewriter.store(), Type::tensor(DType::unknown, dims))).shape;
}

/// The symbols that take the place of a number.
Dims freed_sizes(const Dims& stated, const Dims& given) {
  Dims freed;
  for (const auto [was, now] : std::views::zip(stated, given)) {
    if (was.is_number() && now.is_symbolic()) freed.push_back(now);
  }
  return freed;
}

void restate_shapes(Rewriter& rewriter, const PassOptions& options) {
  const Index& index = rewriter.index();
  const Analysis& before = rewriter.proven();

  std::vector<ValueId> changed;
  bool keeps_sizes = true;
  LostShapes lost;
  Dims freed;
  for (const InputShape& shape : options.input_shapes) {
    const ValueId input = require_input(index, shape.name);
    Type type = index[input].producer ? before.type(input) : type_of(index[input].declaration->type);
    if (!type.is_tensor()) throw Refusal(fmt::format("the input '{}' is not a tensor", shape.name));
    if (type.shape == shape.dims ||
        (!options.is_first_round && type.shape == as_stored(rewriter, shape.dims)))
      continue;
    if (type.shape && !only_binds(type.shape, shape.dims)) {
      keeps_sizes = false;
      add_lost_shape(lost, type.shape, shape.dims);
      freed.append_range(freed_sizes(*type.shape, shape.dims));
      warn_of_fixed_size(rewriter, input, *type.shape, shape.dims);
    }
    type.shape = shape.dims;
    const Tensor* fallback = index[input].initializer;
    if (fallback != nullptr && shapes_conflict(type, fact_of(*fallback).type)) {
      throw Refusal(fmt::format("the default of the input '{}' has another shape", shape.name));
    }
    rewriter.restate(input, type);
    if (const NodeId node = index[input].producer) {
      const std::vector<ValueId> inputs = inputs_of(index, main_graph);
      rewriter.backend().make_input(
          rewriter.edit(node), type,
          static_cast<std::size_t>(std::ranges::find(inputs, input) - inputs.begin()));
    }
    changed.push_back(input);
  }
  if (changed.empty()) return;
  require_undecided_in_functions(rewriter, options.input_shapes);

  AnalysisOptions resized = before.options();
  resized.input_shapes = options.input_shapes;
  const Analysis after(before.shared_model(), resized, &before, rewriter.task());
  if (!keeps_sizes) require_no_lost_size_in_constants(before, after, std::move(lost));
  require_free(rewriter, options.input_shapes, freed);
  const IdVector<ValueId, bool> is_affected = downstream_of(index, changed);
  const auto update = [&](ValueId value, const Declaration* declaration) {
    if (!value || !is_affected[value] || declaration == nullptr) return;
    const Type stated = type_of(declaration->type);
    const Type type = updated(stated, before.type(value), after.type(value), keeps_sizes);
    if (type != stated) rewriter.restate(value, type);
  };
  for (const ModelSignature& signature : rewriter.model().signatures) {
    for (const Declaration& output : signature.outputs) update(index.value_of(output), &output);
  }
  for (const ValueId value : index.values()) update(value, index[value].declaration);
  if (keeps_sizes || !index.rules().functions_are_called) return;
  forget_shapes_in_bodies(rewriter, index, is_affected);
  forget_shapes_of_calls(rewriter, after, is_affected);
}

void set_input_shapes(Rewriter& rewriter, const PassOptions& options) {
  if (options.input_shapes.empty()) {
    rewriter.skip({}, "no shape is given; use --input-shape NAME=DIMS, or set-input-shapes:NAME=DIMS");
    return;
  }
  const auto* resizer = dynamic_cast<const ResizeBackend*>(&rewriter.backend());
  if (resizer != nullptr) {
    // The batch goes last: its rewrite writes the other sizes into constants, and its -1 would hide a misfit.
    PassOptions others = options;
    others.input_shapes = with_declared_batch(rewriter, options.input_shapes);
    restate_shapes(rewriter, others);
    if (rewriter.places() == 0) change_batch(rewriter, options.input_shapes);
  }
  if (rewriter.places() == 0 && (options.is_first_round || resizer != nullptr))
    restate_shapes(rewriter, options);
  if (rewriter.places() > 0) return;
  // Runtimes infer shapes in both branches, and refuse a model if one of them does not fit. So once the
  // shapes are in the model, the branches that they rule out go.
  rewriter.backend().take_decided_branches(rewriter);
  if (rewriter.places() == 0) rewriter.backend().drop_failing_branches(rewriter);
  if (rewriter.places() == 0 && resizer != nullptr) resizer->drop_misfitting_parts(rewriter);
}

}  // namespace

Pass set_input_shapes_pass() {
  return {.name = "set-input-shapes",
          .summary = "Give inputs other shapes, or make the batch dynamic",
          .run = set_input_shapes,
          .takes_input_shapes = true};
}

}  // namespace graphlens
