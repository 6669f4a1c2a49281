#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <ranges>

#include "core/index/labels.h"
#include "frontends/ge/ports.h"
#include "frontends/targets/ascend/ge_nodes.h"
#include "frontends/targets/ascend/mapping/mappers.h"
#include "frontends/tensorflow/dtypes.h"

namespace graphlens::ascend {
namespace {

std::span<const std::int64_t> integers_in(const AttributeGroup& group, std::string_view name) {
  const Attribute* attribute = find_attribute(group.attributes, name);
  return attribute != nullptr ? attribute->integers() : std::span<const std::int64_t>();
}

/// A negative size counts as its magnitude. Nothing if the product overflows where GE does not look.
std::optional<std::int64_t> byte_size(const Op& op, std::string_view source, DType dtype,
                                      std::span<const std::int64_t> dims) {
  if (bits_of(dtype) < CHAR_BIT)
    refuse(op, hazard::squeeze_descriptor,
           fmt::format("has no dtype of a known size in '{}', which GE refuses", source));
  std::int64_t size = 1;
  const auto multiply = [&](std::int64_t factor) {
    if (__builtin_mul_overflow(size, factor, &size))
      refuse(op, hazard::squeeze_descriptor,
             fmt::format("has a shape in '{}' whose size overflows 64 bits, which GE refuses", source));
  };
  for (const std::int64_t dim : dims) {
    if (dim >= 0) {
      multiply(dim);
    } else if (__builtin_mul_overflow(size, dim, &size) || __builtin_mul_overflow(size, -1, &size)) {
      const std::string message = fmt::format(
          "{} has a shape in '{}' whose size overflows 64 bits at a negative dimension, which GE does not "
          "notice",
          describe(op.node()), source);
      report_hazard(op.rewriter(), op.id(), hazard::squeeze_descriptor, message);
      return std::nullopt;
    }
  }
  multiply(bits_of(dtype) / CHAR_BIT);
  return size;
}

/// From what TensorFlow's adapter for Ascend notes on a node.
Declaration descriptor_from(const Op& op, std::string_view source) {
  Store& store = op.rewriter().store();
  const Attribute* noted = op.attribute(source);
  if (noted == nullptr) return ge::make_port(store, Type::tensor(DType::float32, Dims()));
  const AttributeGroup first = noted->groups().empty() ? AttributeGroup() : noted->groups().front();
  const auto number = integers_in(first, "serialize_datatype");
  const DType dtype = number.size() == 1 ? tensorflow::dtype_of(number.front()) : DType::unknown;
  const auto sizes = integers_in(first, "serialize_shape");

  Shape shape = Dims();
  for (const std::int64_t size : sizes) shape->push_back(size >= 0 ? Dim(size) : Dim());
  if (sizes.size() == 1 && sizes.front() == -2) shape.reset();
  Declaration port = ge::make_port(store, Type::tensor(dtype, shape));
  NodeDraft fields(store);
  fields.set_integer("real_dim_cnt", std::ssize(sizes));
  if (const auto size = byte_size(op, source, dtype, sizes)) fields.set_integer("size", *size);
  TensorDescription description = ge::description_of(port);
  description.attributes = store.copy(fields.attributes);
  port.description = store.add(description);
  return port;
}

/// Without 'squeeze_dims', TensorFlow removes every axis of size 1.
void report_if_axis_narrows(const Op& op, std::span<const std::int64_t> axes) {
  const Shape& shape = op.rewriter().checked().type(op.input(0)).shape;
  const auto is_treated_alike = [&](std::int64_t axis) {
    const Dim& size = (*shape)[static_cast<std::size_t>(axis)];
    const bool is_named =
        std::ranges::contains(axes, axis) || std::ranges::contains(axes, axis - std::ssize(*shape));
    return size.is_number() && size.is(1) == is_named;
  };
  if (axes.empty() ||
      (shape && std::ranges::all_of(std::views::iota(0Z, std::ssize(*shape)), is_treated_alike)))
    return;
  report_hazard(
      op.rewriter(), op.id(), hazard::squeeze_axis,
      fmt::format("{} has only 'axis', which GE obeys, while TensorFlow removes every axis of size 1",
                  describe(op.node())));
}

}  // namespace

void map_squeeze(const Op& op, GeDraft& draft) {
  const Attribute* axis = op.attribute("axis");
  const Attribute* dims = op.attribute("squeeze_dims");
  if (axis == nullptr && dims == nullptr) return;
  if (axis != nullptr && dims != nullptr)
    refuse(op, hazard::squeeze_both_axes, "has both 'axis' and 'squeeze_dims', which GE refuses");

  const Attribute& given = axis != nullptr ? *axis : *dims;
  std::vector<std::int64_t> axes;
  for (const std::int64_t value : given.type.is_list ? given.integers() : std::span<const std::int64_t>())
    axes.push_back(static_cast<std::int32_t>(value));
  if (axis != nullptr) report_if_axis_narrows(op, axes);
  draft.set_integers("axis", axes);
}

void describe_squeeze(const Op& op, GeDraft& draft) {
  if (op.attribute("axis") == nullptr && op.attribute("squeeze_dims") == nullptr) return;
  draft.set_description("input_desc_reshape", descriptor_from(op, "input_tensor_desc"));
  draft.set_description("output_desc_reshape", descriptor_from(op, "output_tensor_desc"));
}

}  // namespace graphlens::ascend
