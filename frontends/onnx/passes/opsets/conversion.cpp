#include "frontends/onnx/passes/opsets/conversion.h"

#include <algorithm>
#include <cmath>
#include <map>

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

}  // namespace graphlens::onnx::passes
