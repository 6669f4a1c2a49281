#include "frontends/onnx/contrib/rules.h"

#include <fmt/ranges.h>

#include <bit>

namespace graphlens::onnx::contrib {

void require_vectors(const OpContext& op, std::initializer_list<std::size_t> slots, std::size_t other) {
  for (const std::size_t slot : slots) {
    require_rank(op, slot, 1);
    require_equal(op, {other, -1}, {slot, 0}, "width");
  }
}

void require_size_among(const OpContext& op, InputAxis at, std::initializer_list<Dim> sizes,
                        std::string_view what) {
  Condition any_of;
  for (const Dim& size : sizes) any_of.push_back(same_size(op.dim(at.slot, at.axis), size));
  if (op.needs(any_of, Cause::fixed_axis, {{blame(op, at)}})) return;
  op.fail(Code::shape_mismatch, {blame(op, at)}, "needs {} ({}) on axis {} of {}, but is given {}",
          fmt::join(sizes, " or "), what, blame(op, at).axis, describe_input(op, at.slot), op.show(at.slot));
}

void require_together(const OpContext& op, std::size_t slot, std::size_t other) {
  if (op.has_input(slot) == op.has_input(other)) return;
  if (op.has_input(other)) std::swap(slot, other);
  op.fail(Code::arity, {}, "has {} without {}", describe_input(op, slot), describe_input(op, other));
}

void require_per_column(const OpContext& op, std::size_t slot, const Dim& columns) {
  require_size_among(op, {slot, -1}, {columns, 1}, "one for each column, or one for all");
}

std::int64_t quantization_block_size(const OpContext& op, std::int64_t fallback) {
  const std::int64_t size = op.integer("block_size", fallback);
  if (size < 16 || !std::has_single_bit(static_cast<std::uint64_t>(size)))
    op.fail_attribute("block_size", "= {}, but takes a power of 2 from 16 up", size);
  return size;
}

std::int64_t quantization_bits(const OpContext& op) {
  const std::int64_t bits = op.integer("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8) op.fail_attribute("bits", "= {}, but takes 2, 4 or 8", bits);
  return bits;
}

}  // namespace graphlens::onnx::contrib
