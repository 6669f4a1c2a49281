#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/ops/rules.h"

namespace graphlens::onnx {
namespace {

void require_one_for_each_channel(const OpContext& op, std::size_t first, std::size_t last) {
  for (std::size_t slot = first; slot <= last; ++slot) {
    require_rank(op, slot, 1);
    require_equal(op, {0, 1}, {slot, 0}, "the number of channels");
    require_equal(op, {first, 0}, {slot, 0}, "the number of channels");
  }
}

void batch_normalization(OpContext& op) {
  if (op.version() >= 14) {
    const bool is_training = op.integer("training_mode", 0) != 0;
    if (is_training ? op.output_count() != 3 : op.has_output(1) || op.has_output(2)) {
      op.fail(Code::arity, {}, "has {} outputs, but must have 3 in training mode and 1 otherwise",
              op.output_count());
    }
  }
  // With spatial=0 there are parameters for each activation.
  if (op.integer("spatial", 1) != 0) require_one_for_each_channel(op, 1, 4);
  op.set_shape(0, op.shape(0));
  for (std::size_t slot = 1; slot < op.output_count(); ++slot) op.set_shape(slot, op.shape(3));
}

void instance_normalization(OpContext& op) {
  require_rank_at_least(op, 0, 3);
  require_one_for_each_channel(op, 1, 2);
  op.set_shape(0, op.shape(0));
}

void group_normalization(OpContext& op) {
  require_rank_at_least(op, 0, 2);
  divide_evenly(op, {0, 1}, op.dim(0, 1), positive_attribute(op, "num_groups"), "groups");
  require_one_for_each_channel(op, 1, 2);
  op.set_shape(0, op.shape(0));
}

void layer_normalization(OpContext& op) {
  const Shape& dims = op.shape(0);
  op.set_shape(0, dims);
  const DType stash = dtype_from_code(op.integer("stash_type", code_of(DType::float32)));
  op.output(1).type = op.output(2).type = Type::tensor(stash);
  if (!dims) return;
  const std::size_t axis = normalize_axis(op, op.integer("axis", -1), dims->size());
  const Dim normalized = product(std::span(*dims).subspan(axis));
  for (const std::size_t slot : {1UZ, 2UZ}) {
    // Runtimes also take the parameters flat.
    const Shape& parameter = op.shape(slot);
    const bool may_be_flat =
        parameter && parameter->size() == 1 && !conflict(product(*parameter), normalized);
    if (!may_be_flat || axis + 1 == dims->size()) {
      require_broadcast_to(op, slot, *dims, 0);
    } else {
      const Dim count = parameter->front();
      std::ignore =
          op.needs({{same_size(normalized, count), same_size(dims->back(), count), same_size(count, 1)}},
                   Cause::equal_sizes, {{Blame::dim(slot, 0), Blame::shape(0)}});
    }
  }
  Dims statistics = *dims;
  std::fill(statistics.begin() + static_cast<std::ptrdiff_t>(axis), statistics.end(), 1);
  op.set_shape(1, statistics);
  op.set_shape(2, std::move(statistics));
}

void local_response_normalization(OpContext& op) {
  require_rank_at_least(op, 0, 3);
  positive_attribute(op, "size");
  op.set_shape(0, op.shape(0));
}

void mean_variance_normalization(OpContext& op) {
  const Shape& dims = op.shape(0);
  if (const auto axes = op.integers("axes"); axes && dims) axis_flags(op, *axes, dims->size(), {}, true);
  op.set_shape(0, dims);
}

constexpr auto normalization_table = std::to_array<Binding>({
    {"BatchNormalization", batch_normalization},
    {"GroupNormalization", group_normalization, 21},
    {"InstanceNormalization", instance_normalization},
    {"LayerNormalization RMSNormalization", layer_normalization},
    {"LRN", local_response_normalization},
    {"MeanVarianceNormalization", mean_variance_normalization},
});

}  // namespace

std::span<const Binding> normalization_rules() { return normalization_table; }

}  // namespace graphlens::onnx
