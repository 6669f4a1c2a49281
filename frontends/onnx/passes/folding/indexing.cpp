#include <algorithm>
#include <unordered_map>

#include "frontends/onnx/passes/folding/kernels.h"
#include "frontends/onnx/passes/support/op_kinds.h"
#include "frontends/onnx/passes/support/slices.h"

namespace graphlens::onnx::passes {
namespace {

/// The number of elements from `axis` on.
std::size_t block_at(const Array& array, std::size_t axis) {
  return count_of(std::span(array.dims()).subspan(axis));
}

std::size_t axis_of(const Evaluation& e) {
  return axis_in(e.op.integer("axis", 0), e.input(0).dims().size());
}

std::size_t index_in(std::int64_t index, std::int64_t size) {
  if (index < -size || index >= size)
    throw NearMiss("the index {} is outside an axis of size {}", index, size);
  return static_cast<std::size_t>(index < 0 ? index + size : index);
}

void keep_order(Evaluation& e) { e.result().copy(0, e.input(0), 0, e.result().size()); }

void expand(Evaluation& e) { e.result() = e.spread(0); }

void transpose(Evaluation& e) { e.result() = e.input(0).transposed(perm_of(e.op)); }

void constant_of_shape(Evaluation& e) {
  const Attribute* value = e.op.node().attribute("value");
  if (value == nullptr) return;
  const Array element(e.op.rewriter().model(), *value->tensors().front());
  for (std::size_t at = 0; at < e.result().size(); ++at) e.result().copy(at, element, 0);
}

void where(Evaluation& e) {
  const Array condition = e.spread(0);
  const Array if_true = e.spread(1);
  const Array if_false = e.spread(2);
  for (std::size_t at = 0; at < condition.size(); ++at)
    e.result().copy(at, condition.integer(at) != 0 ? if_true : if_false, at);
}

void concat(Evaluation& e) {
  const std::size_t axis = axis_in(e.op.integer("axis", 1), e.result().dims().size());
  for (std::size_t row = 0, at = 0; at < e.result().size(); ++row) {
    for (std::size_t slot = 0; slot < e.inputs.size(); ++slot) {
      if (e.input(slot).size() == 0) continue;
      const std::size_t block = block_at(e.input(slot), axis);
      e.result().copy(at, e.input(slot), row * block, block);
      at += block;
    }
  }
}

void split(Evaluation& e) {
  const std::size_t axis = axis_of(e);
  const Integers strides = e.input(0).strides();
  std::int64_t first = 0;
  for (Array& part : e.results) {
    part = e.input(0).view(part.dims(), first, strides);
    first += part.dims()[axis] * strides[axis];
  }
}

void slice(Evaluation& e) {
  if (e.result().size() == 0) return;
  const Integers& dims = e.input(0).dims();
  Integers strides = e.input(0).strides();
  std::int64_t first = 0;
  const std::vector<AxisSlice> slices = slices_of(e.op).value();
  for (const AxisSlice& part : slices) {
    const std::size_t axis = axis_in(part.axis, dims.size());
    first += strides[axis] * std::clamp<std::int64_t>(part.start < 0 ? part.start + dims[axis] : part.start,
                                                      0, dims[axis] - 1);
    strides[axis] *= std::clamp(part.step, -dims[axis], dims[axis]);
  }
  e.result() = e.input(0).view(e.result().dims(), first, strides);
}

void gather(Evaluation& e) {
  const Array& data = e.input(0);
  const std::size_t axis = axis_of(e);
  const std::size_t block = block_at(data, axis + 1);
  const Integers indices = e.input(1).integers();
  for (std::size_t row = 0, at = 0; at < e.result().size(); row += block_at(data, axis)) {
    for (const std::int64_t index : indices) {
      e.result().copy(at, data, row + (index_in(index, data.dims()[axis]) * block), block);
      at += block;
    }
  }
}

void gather_elements(Evaluation& e) {
  const Array& data = e.input(0);
  const Array& indices = e.input(1);
  const std::size_t axis = axis_of(e);
  const Integers strides = data.strides();
  for (std::size_t at = 0; at < indices.size(); ++at) {
    std::size_t from = 0;
    for (std::size_t rest = at, k = strides.size(); k-- > 0;) {
      const auto size = static_cast<std::size_t>(indices.dims().at(k));
      from += (k == axis ? index_in(indices.integer(at), data.dims()[k]) : rest % size) *
              static_cast<std::size_t>(strides[k]);
      rest /= size;
    }
    e.result().copy(at, data, from);
  }
}

/// Each axis becomes two, of which the outer one does not advance.
void tile(Evaluation& e) {
  if (e.op.opset() < 6) throw NearMiss("it tiles along an axis, as before opset 6");
  const Array& data = e.input(0);
  const Integers own = data.strides();
  Integers dims;
  Integers strides;
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    dims.insert(dims.end(), {e.input(1).integer(axis), data.dims()[axis]});
    strides.insert(strides.end(), {0, own[axis]});
  }
  e.result().copy(0, data.view(dims, 0, strides), 0, e.result().size());
}

void trilu(Evaluation& e) {
  const Integers& dims = e.result().dims();
  const std::int64_t rows = dims[axis_in(-2, dims.size())];
  const std::int64_t columns = dims.back();
  const std::int64_t diagonal = e.has(1) ? e.input(1).integer(0) : 0;
  const bool is_upper = e.op.integer("upper", 1) != 0;
  for (std::size_t at = 0; at < e.result().size(); ++at) {
    const auto position = static_cast<std::int64_t>(at);
    const std::int64_t offset = (position % columns) - (position / columns % rows);
    if (is_upper ? offset >= diagonal : offset <= diagonal) e.result().copy(at, e.input(0), at);
  }
}

}  // namespace

Kernel indexing_kernel(std::string_view op) {
  static const std::unordered_map<std::string_view, Kernel> kernels{
      {"Concat", concat},      {"ConstantOfShape", constant_of_shape},
      {"Expand", expand},      {"Flatten", keep_order},
      {"Gather", gather},      {"GatherElements", gather_elements},
      {"Reshape", keep_order}, {"Slice", slice},
      {"Split", split},        {"Squeeze", keep_order},
      {"Tile", tile},          {"Transpose", transpose},
      {"Trilu", trilu},        {"Unsqueeze", keep_order},
      {"Where", where},
  };
  const auto found = kernels.find(op);
  return found != kernels.end() ? found->second : nullptr;
}

}  // namespace graphlens::onnx::passes
