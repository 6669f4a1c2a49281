#include <array>
#include <utility>

#include "frontends/onnx/ops/rules.h"

namespace graphlens::onnx {
namespace {

Type element_of(const Type& container) { return container.element ? *container.element : Type(); }

void sequence_insert(OpContext& op) {
  require_single(op, 2);
  const Type held = element_of(op.input(0).type);
  const Type& added = op.input(1).type;
  if (dtypes_conflict(held, added)) {
    op.fail(Code::type_mismatch, {Blame::dtype(1), Blame::dtype(0)}, "inserts {} into a sequence of {}",
            added.dtype, held.dtype);
  }
  op.output().type =
      Type::holding(TypeKind::sequence, refine(common_type(held, added), Type::tensor(added.dtype)));
}

void split_to_sequence(OpContext& op) {
  Shape dims = op.shape(0);
  if (dims) {
    const std::size_t axis = normalize_axis(op, op.integer("axis", 0), dims->size());
    Dim& size = (*dims)[axis];
    const auto& parts = op.input(1).elements;
    const Shape& parts_shape = op.shape(1);
    if (!op.has_input(1)) {
      size = 1;
    } else if (!parts || !parts_shape || parts->empty()) {
      size = {};
    } else if (parts_shape->empty()) {
      size = floor_mod(size, parts->front()).is(0) ? parts->front() : Dim();
    } else {
      Dim total = 0;
      for (const Dim& part : *parts) total = total + part;
      op.require({same_size(total, size)}, Cause::fixed_axis, {Blame::contents(1), Blame::dim(0, axis)}, [&] {
        return fmt::format("splits axis {} of {} into {}, which add up to {}", axis, op.show(0),
                           to_string(*parts), total);
      });
      size = *parts == Dims(parts->size(), parts->front()) ? parts->front() : Dim();
    }
    const bool drops_axis = op.integer("keepdims", 1) == 0;
    if (drops_axis && !op.has_input(1)) {
      dims->erase(dims->begin() + static_cast<std::ptrdiff_t>(axis));
    } else if (drops_axis && (!parts_shape || parts_shape->empty())) {
      // ONNX says to ignore keepdims then, and onnxruntime heeds it.
      dims.reset();
    }
  }
  op.output().type = Type::holding(TypeKind::sequence, Type::tensor(op.dtype(0), std::move(dims)));
}

void optional_get_element(OpContext& op) {
  const Type& type = op.input(0).type;
  op.output().type = type.kind == TypeKind::optional ? element_of(type) : type;
}

constexpr auto container_table = std::to_array<Binding>({
    {"OptionalGetElement", optional_get_element},
    {"SequenceInsert", sequence_insert},
    {"SplitToSequence", split_to_sequence},
});

}  // namespace

std::span<const Binding> container_rules() { return container_table; }

}  // namespace graphlens::onnx
