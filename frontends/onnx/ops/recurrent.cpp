#include <array>

#include "frontends/onnx/ops/rules.h"

namespace graphlens::onnx {
namespace {

constexpr std::size_t input_slot = 0, weights_slot = 1, recurrence = 2, bias = 3, lengths = 4, initial_h = 5,
                      initial_c = 6, peepholes = 7;

void require_parameters(const OpContext& op, const Dim& directions, const Dim& hidden, std::int64_t gates) {
  for (const std::size_t slot : {weights_slot, recurrence, bias, peepholes}) {
    require_rank(op, slot, slot == weights_slot || slot == recurrence ? 3 : 2);
    require_size(op, {slot, 0}, directions, "directions");
  }
  require_size(op, {weights_slot, 1}, hidden * gates, "gates times hidden_size");
  require_equal(op, {input_slot, 2}, {weights_slot, 2}, "the input size");
  require_size(op, {recurrence, 1}, hidden * gates, "gates times hidden_size");
  require_size(op, {recurrence, 2}, hidden, "hidden_size");
  require_size(op, {bias, 1}, hidden * 2 * gates, "twice the gates times hidden_size");
  require_size(op, {peepholes, 1}, hidden * 3, "3 times hidden_size");
}

template <std::int64_t gates>
void recurrent(OpContext& op) {
  require_one_of(op, "direction", {"forward", "reverse", "bidirectional"});
  require_rank(op, input_slot, 3);
  const Dim directions = op.string("direction", "") == "bidirectional" ? 2 : 1;
  const Dim hidden =
      op.integer("hidden_size") ? positive_attribute(op, "hidden_size") : op.dim(recurrence, 2);
  require_parameters(op, directions, hidden, gates);

  const std::int64_t batch_axis = op.integer("layout", 0) == 0 ? 1 : 0;
  require_rank(op, lengths, 1);
  require_equal(op, {input_slot, batch_axis}, {lengths, 0}, "batch size");
  for (const std::size_t slot : {initial_h, initial_c}) {
    require_rank(op, slot, 3);
    require_size(op, {slot, 1 - batch_axis}, directions, "directions");
    require_equal(op, {input_slot, batch_axis}, {slot, batch_axis}, "batch size");
    require_size(op, {slot, 2}, hidden, "hidden_size");
  }

  const Dim batch = op.dim(input_slot, batch_axis);
  const Dim steps = op.dim(input_slot, 1 - batch_axis);
  op.set_shape(
      0, batch_axis == 1 ? Dims{steps, directions, batch, hidden} : Dims{batch, steps, directions, hidden});
  const Dims state = batch_axis == 1 ? Dims{directions, batch, hidden} : Dims{batch, directions, hidden};
  op.set_shape(1, state);
  op.set_shape(2, state);
  op.set_multiply_adds([&] {
    return steps * batch * (count_elements(op.shape(weights_slot)) + count_elements(op.shape(recurrence)));
  });
}

constexpr auto recurrent_table = std::to_array<Binding>({
    {"GRU", recurrent<3>, 7},
    {"LSTM", recurrent<4>, 7},
    {"RNN", recurrent<1>, 7},
});

}  // namespace

std::span<const Binding> recurrent_rules() { return recurrent_table; }

}  // namespace graphlens::onnx
