#include "frontends/onnx/passes/opsets/conversion.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>

#include "frontends/onnx/passes/support/reshape_target.h"

namespace graphlens::onnx::passes {
namespace {

/// Whether the attribute, which older versions of its op lack, says what they do anyway.
bool restates_old_behaviour(const Attribute& attribute) {
  static const std::map<std::string_view, std::int64_t> integers{{"antialias", 0},
                                                                 {"batch_dims", 0},
                                                                 {"block_size", 0},
                                                                 {"ceil_mode", 0},
                                                                 {"dilation", 1},
                                                                 {"dilations", 1},
                                                                 {"exclude_outside", 0},
                                                                 {"largest", 1},
                                                                 {"layout", 0},
                                                                 {"left_window_size", -1},
                                                                 {"output_dtype", 0},
                                                                 {"precision", 0},
                                                                 {"right_window_size", -1},
                                                                 {"select_last_index", 0},
                                                                 {"sorted", 1},
                                                                 {"start", 0},
                                                                 {"stash_type", 1},
                                                                 {"storage_order", 0},
                                                                 {"training_mode", 0},
                                                                 {"v_num_heads", 0}};
  static const std::map<std::string_view, std::string_view> strings{
      {"keep_aspect_ratio_policy", "stretch"}, {"mode", "DCR"}, {"reduction", "none"}};
  const std::string_view name = attribute.name.text();
  // The first is a hint, and the others are about dtypes that came with them.
  if (name == "consumed_inputs" || name == "saturate" || name == "round_mode") return true;
  if (!attribute.reference.empty()) return false;
  if (integers.contains(name))
    return std::ranges::all_of(attribute.integers(),
                               [&](std::int64_t value) { return value == integers.at(name); });
  return strings.contains(name) && std::ranges::contains(attribute.strings(), strings.at(name));
}

/// Whether each size of a Reshape's target is either not 0, or the same as a 0 would copy.
bool means_the_same_without_allowzero(const Op& reshape) {
  const std::optional<Dims>& target = reshape.rewriter().fact(reshape.input(1)).elements;
  if (!target) return false;
  const Dims from = reshape.input_type(0).shape.value_or(Dims());
  // With `allowzero`, runtimes work out a -1 beside a 0; without it, they fail.
  const bool infers = std::ranges::contains(*target, Dim(-1));
  return std::ranges::all_of(std::views::iota(0UZ, target->size()), [&](std::size_t axis) {
    const Dim& size = (*target)[axis];
    return size.is(-1) || provably_less(0, size) ||
           (!infers && axis < from.size() && provably_equal(size, from[axis]));
  });
}

}  // namespace

std::size_t rank_of(const Op& node, std::size_t slot) {
  if (const Shape& shape = node.input_type(slot).shape) return shape->size();
  throw NearMiss("the rank of '{}' is not known", node.input_name(slot));
}

DType dtype_of(const Op& node, std::size_t slot) {
  if (const DType dtype = node.input_type(slot).dtype; dtype != DType::unknown) return dtype;
  throw NearMiss("the dtype of '{}' is not known", node.input_name(slot));
}

Array value_of(const Op& node, std::size_t slot) {
  if (node.constant(slot) != nullptr) return node.read(slot, "input");
  throw NearMiss("'{}' would have to be a constant; fold-constants may make it one", node.input_name(slot));
}

void drop_attribute(const Op& node, const Attribute& attribute) {
  if (!restates_old_behaviour(attribute)) throw NearMiss("there it has no attribute '{}'", attribute.name);
  node.edit().erase(attribute.name.text());
}

NodeDraft& become(const Op& node, std::string_view op, std::vector<Name> inputs, OpNames carried) {
  NodeDraft& draft = node.edit().set_op(op);
  for (const std::string_view name : carried) draft.erase(name);
  while (!draft.attributes.empty()) drop_attribute(node, draft.attributes.back());
  draft.inputs = std::move(inputs);
  draft.outputs.resize(1);
  return draft;
}

NodeDraft& follow_with(const Op& node, std::string_view op, std::vector<Name> others) {
  NodeDraft& first = node.add(node.op_name(), node.edit().inputs);
  std::swap(first.attributes, node.edit().attributes);
  others.insert(others.begin(), first.output());
  return become(node, op, std::move(others));
}

void set_input(const Op& node, std::size_t slot, Name name) {
  std::vector<Name>& names = node.edit().inputs;
  names.resize(std::max(names.size(), slot + 1));
  names[slot] = name;
}

void attribute_to_input(const Op& node, std::string_view name, std::size_t slot, bool is_operand) {
  const Attribute* found = node.attribute(name);
  if (found == nullptr) return;
  const auto count = static_cast<std::int64_t>(found->integers().size() + found->reals().size());
  const DType real_dtype = is_operand ? dtype_of(node, 0) : DType::float32;
  Array array(found->type.kind == AttributeKind::real ? real_dtype : DType::int64,
              found->type.is_list ? Integers{count} : Integers());
  for (std::size_t at = 0; at < found->integers().size(); ++at) array.set_integer(at, found->integers()[at]);
  for (std::size_t at = 0; at < found->reals().size(); ++at) array.set_real(at, found->reals()[at]);
  if (count > 0 || name != "axes") set_input(node, slot, node.add_constant(name, array));
  node.edit().erase(name);
}

void input_to_attribute(const Op& node, std::size_t slot, std::string_view name, AttributeType type) {
  if (slot >= node.inputs().size()) return;
  for (const Name later : node.inputs().subspan(slot + 1)) {
    if (!later.empty()) throw NearMiss("there it has no input for '{}'", later);
  }
  const std::optional<Array> array =
      node.has_input(slot) ? std::optional(value_of(node, slot)) : std::nullopt;
  node.edit().inputs.resize(slot);
  if (!array || (array->size() == 0 && name == "axes")) return;
  if (type.is_list) {
    node.edit().set_integers(name, array->integers());
  } else if (type.kind == AttributeKind::integer) {
    node.edit().set_integer(name, array->integer(0));
  } else {
    const auto narrowed = static_cast<float>(array->real(0));
    if (narrowed != array->real(0) && !std::isnan(narrowed))
      throw NearMiss("there its '{}' is a float32, which cannot be {}", name, array->real(0));
    node.edit().set_real(name, narrowed);
  }
}

void constant_to_tensor(const Op& node) {
  if (node.attribute("value") != nullptr || node.attribute("sparse_value") != nullptr) return;
  const Tensor* tensor = node.rewriter().constant(node.output());
  if (tensor == nullptr) throw NearMiss("each call sets its value: run inline-functions first");
  node.edit().attributes.clear();
  node.edit().set_tensor("value", *tensor);
}

void drop_allowzero(const Op& reshape, bool assumes_nonempty) {
  if (reshape.integer("allowzero", 0) != 0 && !means_the_same_without_allowzero(reshape)) {
    const Shape& result = reshape.output_type().shape;
    if (result && std::ranges::contains(*result, Dim(0))) throw NearMiss("its target has a size of zero");
    if (const auto target = constant_target(reshape, reshape.input_type(0).shape)) {
      set_input(reshape, 1, reshape.add_constant("shape", Array::of(*target)));
    } else if (!assumes_nonempty) {
      throw NearMiss(
          "there a size of 0 would mean another size; if no tensor is ever empty, use "
          "convert-opset:to={}:assume-nonempty",
          reshape.opset());
    }
  }
  reshape.edit().erase("allowzero");
}

Array extreme_number(DType dtype, bool is_highest) {
  Array number(dtype, {});
  if (is_float(dtype)) {
    static const std::map<DType, double> highest{{DType::float16, 65504},
                                                 {DType::bfloat16, 0x1.fep127},
                                                 {DType::float32, std::numeric_limits<float>::max()},
                                                 {DType::float64, std::numeric_limits<double>::max()}};
    if (!highest.contains(dtype)) throw NearMiss("numbers of {} are not computed with", dtype);
    number.set_real(0, is_highest ? highest.at(dtype) : -highest.at(dtype));
  } else if (is_signed_integer(dtype)) {
    const auto highest = static_cast<std::int64_t>((std::uint64_t{1} << (bits_of(dtype) - 1)) - 1);
    number.set_integer(0, is_highest ? highest : -highest - 1);
  } else if (is_highest) {
    number.set_integer(0, -1);
  }
  return number;
}

}  // namespace graphlens::onnx::passes
