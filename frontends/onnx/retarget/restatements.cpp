#include <algorithm>
#include <limits>
#include <ranges>

#include "core/ir/attribute_key.h"
#include "core/support/parsing.h"
#include "frontends/onnx/passes/expansions/builder.h"
#include "frontends/onnx/passes/support/op_kinds.h"
#include "frontends/onnx/passes/support/reshape_target.h"
#include "frontends/onnx/retarget/equivalents.h"

namespace graphlens::onnx::passes {
namespace {

void state_list(const Op& node, std::string_view attribute, std::size_t slot, const Integers& values) {
  if (node.rewriter().schema(node.id())->attribute(attribute) != nullptr) {
    node.edit().set_integers(attribute, values);
  } else {
    set_input(node, slot, node.add_constant(attribute, Array::of(values)));
  }
}

void state_axes(const Op& node) {
  if (node.inputs().empty()) return;
  const Shape& shape = node.input_type(0).shape;
  if (!shape || shape->empty()) return;
  if (node.is("Transpose") && node.attribute("perm") == nullptr)
    node.edit().set_integers("perm",
                             Integers(std::from_range, axes_between(0, shape->size()) | std::views::reverse));
  if (!(is_reduction(node.op_name()) || node.is("Squeeze")) || node.list("axes", 1) != Integers()) return;
  if (is_reduction(node.op_name())) {
    if (node.integer("noop_with_empty_axes", 0) == 0)
      state_list(node, "axes", 1, axes_between(0, shape->size()));
    return;
  }
  if (node.has_input(1)) return;
  Integers axes = axes_between(0, shape->size());
  std::erase_if(axes, [&](std::int64_t axis) { return size_of(node, 0, axis) != 1; });
  if (axes.empty()) {
    become(node, "Identity", {node.input_name(0)}, {"axes"});
  } else {
    state_list(node, "axes", 1, axes);
  }
}

/// Each attribute of the node's op that has a default, with that value. Of lists, runtimes fill in their own.
std::vector<Attribute> default_attributes(const Op& node) {
  NodeDraft all(node.rewriter().store());
  for (const AttributeSchema& attribute : node.rewriter().schema(node.id())->attributes) {
    const std::string& text = attribute.default_value;
    if (text.empty() || attribute.type.is_list) continue;
    const auto integer = parse_number<std::int64_t>(text);
    const auto real = parse_number<float>(text);
    if (attribute.type.kind == AttributeKind::integer && integer) all.set_integer(attribute.name, *integer);
    if (attribute.type.kind == AttributeKind::real && real) all.set_real(attribute.name, *real);
    if (attribute.type.kind == AttributeKind::string) all.set_string(attribute.name, text);
  }
  if (node.is("ConstantOfShape"))
    all.set_tensor("value", tensor_of(node.rewriter(), Array(DType::float32, {1})));
  return all.attributes;
}

/// Which of a node's defaults a rewrite is about: one, by its position, or all.
using Choice = std::optional<std::size_t>;

void state_defaults(const Op& node, Choice choice) {
  std::size_t position = 0;
  for (const Attribute& attribute : default_attributes(node)) {
    if (node.node().attribute(attribute.name.text()) == nullptr && (!choice || choice == position++))
      node.edit().set(attribute);
  }
}

void drop_defaults(const Op& node, Choice choice) {
  const auto key_of = [](const Attribute& attribute) {
    std::string key;
    return append_key(key, attribute) ? std::optional(key) : std::nullopt;
  };
  std::size_t position = 0;
  const auto drop = [&](std::string_view name) {
    if (!choice || choice == position++) node.edit().erase(name);
  };
  if (const Integers steps = node.integers("dilations"); !steps.empty() && std::ranges::max(steps) == 1)
    drop("dilations");
  for (const Attribute& attribute : default_attributes(node)) {
    const Attribute* stated = node.attribute(attribute.name.text());
    if (stated != nullptr && key_of(attribute) && key_of(*stated) == key_of(attribute))
      drop(attribute.name.text());
  }
}

/// A target may need one default stated and another left out, so each is tried alone first.
std::vector<Equivalent> default_equivalents() {
  constexpr std::size_t most_defaults = 8;
  std::vector<Equivalent> list{{"State its axes", {}, state_axes}};
  for (std::size_t position = 0; position <= most_defaults; ++position) {
    const Choice choice = position < most_defaults ? Choice(position) : std::nullopt;
    list.push_back({"State its defaults", {}, [=](const Op& node) { state_defaults(node, choice); }});
    list.push_back({"Leave out its defaults", {}, [=](const Op& node) { drop_defaults(node, choice); }});
  }
  return list;
}

/// Gives an absent input the constant that `make` computes.
template <class Make>
void supply(const Op& node, std::size_t slot, std::string_view role, Make make) {
  if (!node.has_input(slot) && node.rewriter().schema(node.id())->input_port(slot) != nullptr)
    set_input(node, slot, node.add_constant(role, make()));
}

void supply_slice_inputs(const Op& node) {
  if (!node.has_input(1)) return;
  const auto counting_by = [&](std::int64_t first, std::int64_t step) {
    Array values(dtype_of(node, 1), {size_of(node, 1, 0)});
    for (std::size_t at = 0; at < values.size(); ++at)
      values.set_integer(at, first + (step * static_cast<std::int64_t>(at)));
    return values;
  };
  supply(node, 3, "axes", [&] { return counting_by(0, 1); });
  supply(node, 4, "steps", [&] { return counting_by(1, 0); });
}

void supply_recurrent_inputs(const Op& node) {
  const DType dtype = dtype_of(node, 0);
  const std::int64_t directions = size_of(node, 1, 0);
  supply(node, 3, "bias", [&] { return Array(dtype, {directions, 2 * size_of(node, 1, 1)}); });
  const bool is_batch_first = node.integer("layout", 0) != 0;
  const Dim batch = dim_of(node, 0, is_batch_first ? 0 : 1);
  Integers dims{directions, batch.is_number() ? batch.number() : 1, size_of(node, 2, 2)};
  if (is_batch_first) std::swap(dims[0], dims[1]);
  Builder make(node);
  std::vector<Name> inputs(std::from_range, node.inputs());
  inputs.resize(std::max<std::size_t>(inputs.size(), node.is("LSTM") ? 7 : 6));
  Name zeros = make.constant(Array(dtype, dims));
  if (!batch.is_number()) {
    const Name rows = make.size(0, is_batch_first ? 0 : 1);
    const Name target = is_batch_first ? make.concat({rows, make.list({dims[1], dims[2]})}, 0)
                                       : make.concat({make.list({dims[0]}), rows, make.list({dims[2]})}, 0);
    zeros = make("Expand", {zeros, target});
  }
  const std::span<Name> states = std::span(inputs).subspan(5, node.is("LSTM") ? 2 : 1);
  if (!std::ranges::contains(states, Name())) return;
  std::ranges::replace(states, Name(), zeros);
  make.finish(make.again(inputs).outputs);
}

/// Without a condition, a Loop pays no heed to the one that its body gives.
void supply_loop_inputs(const Op& node) {
  supply(node, 0, "trips", [] {
    Array most(DType::int64, {});
    most.set_integer(0, std::numeric_limits<std::int64_t>::max());
    return most;
  });
  const Index& index = node.rewriter().index();
  const GraphEntry& body = index[index.subgraphs(node.id()).front()];
  ValueId given = body.outputs.front();
  while (const NodeId copy = node.rewriter().producer(given, "Identity")) given = index.inputs(copy).front();
  if (given == body.inputs[1] || node.rewriter().fact(given).elements == Dims{1})
    supply(node, 1, "condition", [] { return Array::filled(DType::boolean, {}, 1); });
}

void supply_inputs(const Op& node) {
  const auto zeros = [&](Integers dims) { return Array(dtype_of(node, 0), std::move(dims)); };
  if (node.is("Slice")) supply_slice_inputs(node);
  if (node.is("Loop")) supply_loop_inputs(node);
  if (node.is({"GRU", "LSTM", "RNN"})) supply_recurrent_inputs(node);
  if (node.is("Pad")) supply(node, 2, "value", [&] { return zeros({}); });
  if (node.is("Conv")) supply(node, 2, "bias", [&] { return zeros({size_of(node, 1, 0)}); });
  if (node.is("ConvTranspose"))
    supply(node, 2, "bias", [&] { return zeros({size_of(node, 1, 1) * node.integer("group", 1)}); });
  if (node.is("Gemm"))
    supply(node, 2, "addend",
           [&] { return zeros({size_of(node, 1, node.integer("transB", 0) != 0 ? 0 : 1)}); });
  if (node.is("LayerNormalization")) {
    supply(node, 2, "bias", [&] {
      Integers dims = axes_between(0, rank_of(node, 1));
      for (std::int64_t& size : dims) size = size_of(node, 1, size);
      return zeros(dims);
    });
  }
  if (node.is("Clip")) {
    supply(node, 1, "min", [&] { return extreme_number(dtype_of(node, 0), false); });
    supply(node, 2, "max", [&] { return extreme_number(dtype_of(node, 0), true); });
  }
  if (node.is("Trilu")) supply(node, 1, "k", [] { return Array(DType::int64, {}); });
  if (node.is("NonMaxSuppression")) {
    supply(node, 2, "most", [] { return Array(DType::int64, {1}); });
    supply(node, 3, "overlap", [] { return Array(DType::float32, {1}); });
  }
}

void count_axes_from_start(const Op& node) {
  if (node.inputs().empty() || node.is({"ConcatFromSequence", "DFT", "QuantizeLinear", "DequantizeLinear"}))
    return;
  const Shape& shape = node.input_type(0).shape;
  if (!shape) return;
  const auto counted = [&](Integers axes) {
    const std::size_t rank = shape->size() + (node.is({"Unsqueeze", "OneHot"}) ? axes.size() : 0);
    for (std::int64_t& axis : axes) axis += axis < 0 ? static_cast<std::int64_t>(rank) : 0;
    if (node.is({"Squeeze", "Unsqueeze"}) || is_reduction(node.op_name())) std::ranges::sort(axes);
    return axes;
  };
  const bool has_last_by_default =
      node.is({"LayerNormalization", "LpNormalization", "OneHot", "RMSNormalization", "TopK"}) ||
      (node.is({"Hardmax", "LogSoftmax", "Softmax"}) && node.opset() >= 13);
  if (const std::int64_t axis = node.integer("axis", has_last_by_default ? -1 : 0); axis < 0)
    node.edit().set_integer("axis", counted({axis}).front());
  if (node.attribute("axes") != nullptr) node.edit().set_integers("axes", counted(node.integers("axes")));

  const auto& ports = node.rewriter().schema(node.id())->inputs;
  const auto port = std::ranges::find_if(
      ports, [](const Port& each) { return each.name == "axes" || each.name == "axis"; });
  const auto slot = static_cast<std::size_t>(port - ports.begin());
  if (port == ports.end() || node.constant(slot) == nullptr) return;
  Array axes = node.read(slot, "axes");
  const Integers values = counted(axes.integers());
  if (values == axes.integers()) return;
  for (std::size_t at = 0; at < values.size(); ++at) axes.set_integer(at, values[at]);
  set_input(node, slot, node.add_constant("axes", axes));
}

/// The elements of a value, if they are few and always the same.
std::optional<Array> known_contents(const Op& node, std::size_t slot) {
  const Fact& fact = node.rewriter().fact(node.input(slot));
  const auto dims = fact.type.shape ? numbers_of(*fact.type.shape) : std::nullopt;
  if (!dims || !Array::can_hold(fact.type.dtype) || count_of(*dims) > max_carried_elements)
    return std::nullopt;
  if (node.constant(slot) != nullptr) return node.read(slot, "input");
  Array array(fact.type.dtype, *dims);
  if (array.size() == 0) return array;
  const auto numbers =
      fact.elements && !is_float(fact.type.dtype) ? numbers_of(*fact.elements) : std::nullopt;
  // That number also stands for the lowest int64.
  if (!numbers || std::ranges::contains(*numbers, -std::numeric_limits<std::int64_t>::max()))
    return std::nullopt;
  for (std::size_t at = 0; at < numbers->size(); ++at) array.set_integer(at, (*numbers)[at]);
  return array;
}

/// Runtimes look for a parameter among the initializers of the node's own graph, and within the model's file.
void store_known_inputs(const Op& node) {
  for (std::size_t slot = 0; slot < node.inputs().size(); ++slot) {
    if (!node.input(slot) || node.rewriter().is_in_training(node.input(slot))) continue;
    const ValueEntry& entry = node.rewriter().index()[node.input(slot)];
    if (entry.initializer != nullptr && entry.graph == node.graph() &&
        entry.initializer->place == DataPlace::memory)
      continue;
    if (const std::optional<Array> known = known_contents(node, slot))
      set_input(node, slot, node.add_constant("input", *known));
  }
}

void drop_empty_inputs(const Op& node) {
  for (const std::size_t slot : {1UZ, 2UZ}) {
    if (node.opset() >= 13 && node.has_input(slot) && node.input_type(slot).shape == Dims{0})
      set_input(node, slot, {});
  }
}

/// A list with an entry for each of `axes` becomes one with an entry for each axis.
void list_every_axis(const Op& node) {
  const bool is_pad = node.is("Pad");
  const Integers axes = is_pad ? node.list("axes", 3).value_or(Integers()) : node.integers("axes");
  if (axes.empty() || node.text("keep_aspect_ratio_policy", "stretch") != "stretch" ||
      node.text("coordinate_transformation_mode", "") == "tf_crop_and_resize")
    return;
  const std::size_t rank = rank_of(node, 0);
  const bool has_sizes = !is_pad && node.has_input(3);
  const std::size_t slot = is_pad ? 1 : 2 + static_cast<std::size_t>(has_sizes);
  Builder make(node);
  // The stated entries, and behind them what leaves an axis as it is.
  Name rest = make.list(Integers(2 * rank));
  if (!is_pad)
    rest = has_sizes ? make("Shape", {node.input_name(0)})
                     : make.constant(Array::filled(DType::float32, {static_cast<std::int64_t>(rank)}, 1));
  const std::size_t sides = is_pad ? 2 : 1;
  Integers sources = axes_between(sides * axes.size(), sides * (axes.size() + rank));
  for (std::size_t at = 0; at < sides * axes.size(); ++at)
    sources[((at / axes.size()) * rank) + axis_in(axes[at % axes.size()], rank)] =
        static_cast<std::int64_t>(at);

  std::vector<Name> inputs(std::from_range, node.inputs());
  if (node.constant(slot) != nullptr && !has_sizes) {
    const Array stated = node.read(slot, "input");
    Array whole = Array::filled(stated.dtype(), {std::ssize(sources)}, is_pad ? 0 : 1);
    for (std::size_t at = 0; at < sources.size(); ++at) {
      if (std::cmp_less(sources[at], stated.size()))
        whole.copy(at, stated, static_cast<std::size_t>(sources[at]));
    }
    inputs[slot] = make.constant(whole);
  } else {
    inputs[slot] = make.gather(make.concat({inputs[slot], rest}, 0), make.list(sources), 0);
  }
  if (is_pad) inputs.resize(node.has_input(2) ? 3 : 2);
  make.finish(make.again(inputs).erase("axes").output());
}

void state_split_sizes(const Op& node) {
  if (node.list("split", 1) != Integers()) return;
  const Integers sizes = part_sizes(node, axis_in(node.integer("axis", 0), rank_of(node, 0)));
  node.edit().erase("num_outputs");
  state_list(node, "split", 1, sizes);
}

void store_reshape_target(const Op& node) {
  if (const auto target = constant_target(node, node.input_type(0).shape))
    node.edit().erase("allowzero").inputs[1] = node.add_constant("shape", Array::of(*target));
}

void store_as_initializer(const Op& node) {
  const Tensor* tensor = node.rewriter().constant(node.output());
  if (tensor != nullptr && node.rewriter().can_be_initializer(node.output()))
    node.rewriter().set_constant(node.id(), {tensor, 1});
}

void drop_unread_outputs(const Op& node) {
  const OpSchema& schema = *node.rewriter().schema(node.id());
  std::vector<Name>& outputs = node.edit().outputs;
  while (outputs.size() > 1 && schema.output_port(outputs.size() - 1)->kind == PortKind::optional &&
         !node.has_other_results(outputs.size() - 1) &&
         (outputs.back().empty() || !node.is("BatchNormalization")))
    outputs.pop_back();
}

void name_outputs(const Op& node) {
  // Its outputs say whether it trains.
  if (node.is("BatchNormalization")) return;
  std::vector<Name>& outputs = node.edit().outputs;
  if (node.is({"GRU", "LSTM", "RNN"})) outputs.resize(node.rewriter().schema(node.id())->outputs.size());
  for (Name& output : outputs) {
    if (output.empty()) output = node.rewriter().fresh_name(fmt::format("{}_unused", node.op_name()));
  }
}

void name_node(const Op& node) { node.edit().name = node.rewriter().fresh_name(node.op_name()); }

void copy_captured_inputs(const Op& node) {
  Rewriter& rewriter = node.rewriter();
  const Index& index = rewriter.index();
  const auto lies_within = [&](NodeId reader) {
    while (reader && index.graph_of(reader) != node.graph()) {
      reader = index[index.graph_of(reader)].owner;
      if (reader == node.id()) return true;
    }
    return false;
  };
  for (const ValueId value : index.captures(node.id())) {
    if (index[value].kind != ValueKind::input || index[value].graph != node.graph()) continue;
    const Name copy = node.add("Identity", {index[value].name}).output();
    for (const Use& use : index.uses(value)) {
      if (lies_within(use.node)) rewriter.edit(use.node).inputs[use.slot] = copy;
    }
  }
}

}  // namespace

std::vector<Equivalent> restatements() {
  std::vector<Equivalent> list{
      {"Give it the inputs that it omits",
       {"Clip", "Conv", "ConvTranspose", "GRU", "Gemm", "LSTM", "LayerNormalization", "Loop",
        "NonMaxSuppression", "Pad", "RNN", "Slice", "Trilu"},
       supply_inputs},
      {"Count its axes from the start", {}, count_axes_from_start},
      {"Leave out its empty inputs", {"Resize"}, drop_empty_inputs},
      {"Store its known inputs as constants", {}, store_known_inputs},
      {"List an amount for every axis", {"Pad", "Resize"}, list_every_axis},
      {"State the sizes of its parts", {"Split"}, state_split_sizes},
      {"Do without allowzero", {"Reshape"}, [](const Op& node) { drop_allowzero(node, false); }},
      {"Store its target as a constant", {"Reshape"}, store_reshape_target},
      {"Hold its value as a tensor", {"Constant"}, constant_to_tensor},
      {"Make it an initializer", {"Constant"}, store_as_initializer},
      {"Leave out the outputs that nothing reads", {}, drop_unread_outputs},
      {"Name the outputs that it omits", {}, name_outputs},
      {"Give it a name of its own", {"If", "Loop", "Scan"}, name_node},
      {"Pass the inputs that its subgraphs read through Identity",
       {"If", "Loop", "Scan"},
       copy_captured_inputs}};
  list.insert_range(list.begin(), default_equivalents());
  return list;
}

}  // namespace graphlens::onnx::passes
