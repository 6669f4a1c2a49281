#include "frontends/onnx/contrib/demands.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "frontends/onnx/ops/shapes.h"

namespace graphlens::onnx::contrib {
namespace {

const std::string& port_name(const OpContext& op, std::size_t slot) {
  return op.schema().input_port(slot)->name;
}

}  // namespace

bool has_rank(const OpContext& op, std::size_t slot, std::size_t rank) {
  const Shape& shape = op.shape(slot);
  return shape && shape->size() == rank;
}

void demand_rank(const OpContext& op, std::size_t slot, std::initializer_list<std::size_t> ranks) {
  const Shape& shape = op.shape(slot);
  if (!shape || std::ranges::contains(ranks, shape->size())) return;
  op.fail(Code::shape_mismatch, {Blame::shape(slot)}, "reads {} as its {}, which must have rank {}",
          op.show(slot), port_name(op, slot), fmt::join(ranks, " or "));
}

void demand_size(const OpContext& op, std::size_t slot, std::int64_t axis, const Dim& wanted,
                 std::string_view source) {
  if (!conflict(op.dim(slot, axis), wanted)) return;
  const Blame blamed = blame(op, {slot, axis});
  op.fail(Code::shape_mismatch, {blamed}, "reads {} as its {}, whose axis {} must be {} to fit {}",
          op.show(slot), port_name(op, slot), blamed.axis, wanted, source);
}

void demand_match(const OpContext& op, std::size_t slot, std::int64_t axis, std::size_t other,
                  std::int64_t other_axis) {
  const Dim wanted = op.dim(other, other_axis);
  if (!conflict(op.dim(slot, axis), wanted)) return;
  const Blame blamed = blame(op, {slot, axis});
  op.fail(Code::shape_mismatch, {blamed, blame(op, {other, other_axis})},
          "reads {} as its {}, whose axis {} must be {} to fit {}", op.show(slot), port_name(op, slot),
          blamed.axis, wanted, op.show(other));
}

void demand_vectors(const OpContext& op, std::initializer_list<std::size_t> slots, std::size_t other) {
  for (const std::size_t slot : slots) {
    demand_rank(op, slot, {1});
    demand_match(op, slot, 0, other, -1);
  }
}

std::int64_t positive_attribute(const OpContext& op, std::string_view name) {
  const std::int64_t value = op.integer(name, 1);
  if (value <= 0) op.fail_attribute(name, "= {}, which must be positive", value);
  return value;
}

}  // namespace graphlens::onnx::contrib
