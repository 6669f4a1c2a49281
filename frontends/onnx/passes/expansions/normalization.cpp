// Normalizations and reductions. ONNX's own bodies take a variance as E[x²] - E[x]², which loses all its
// digits where the mean is large.

#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/passes/expansions/builder.h"
#include "frontends/onnx/passes/expansions/expansions.h"

namespace graphlens::onnx::passes {
namespace {

struct Normalized {
  /// In the input's dtype.
  Name value;
  Name mean;
  Name deviation;
};

/// Statistics are taken in float32 at least, as runtimes do.
Normalized normalize(Builder& make, const Op& node, Name x, const Integers& axes, float epsilon = 1e-5F) {
  const DType own = dtype_of(node, 0);
  const bool is_double = own == DType::float64 || node.integer("stash_type", 1) == code_of(DType::float64);
  Name centred = make.cast(x, is_double ? DType::float64 : DType::float32);
  Normalized result;
  if (!node.is({"RMSNormalization", "SimplifiedLayerNormalization", "SkipSimplifiedLayerNormalization"})) {
    result.mean = make.reduce("ReduceMean", centred, axes);
    centred = make("Sub", {centred, result.mean});
  }
  const Name variance = make.reduce("ReduceMean", make("Mul", {centred, centred}), axes);
  result.deviation =
      make("Sqrt", {make("Add", {variance, make.number(centred, node.real("epsilon", epsilon))})});
  result.value = make.cast(make("Div", {centred, result.deviation}), dtype_of(node, 1));
  return result;
}

Name scale_and_shift(Builder& make, Name x, Name scale, Name bias) {
  const Name scaled = make("Mul", {x, scale});
  return bias.empty() ? scaled : make("Add", {scaled, bias});
}

/// An input with one number for each channel, made to line up with axis 1 at that rank.
Name per_channel(Builder& make, Name values, std::size_t rank) {
  return make.unsqueeze(values, axes_between(1, rank - 1));
}

void expand_layer_normalization(const Op& node) {
  const std::int64_t axis = node.integer("axis", -1);
  Integers axes;
  if (axis < 0 && node.opset() >= 11) {
    for (std::int64_t each = axis; each < 0; ++each) axes.push_back(each);
  } else {
    axes = axes_between(axis_in(axis, rank_of(node, 0)), rank_of(node, 0));
  }
  Builder make(node);
  const Normalized normal = normalize(make, node, node.input_name(0), axes);
  std::vector results{scale_and_shift(make, normal.value, node.input_name(1), node.input_name(2))};
  if (node.has_other_results() && node.is("LayerNormalization")) {
    const DType stash = dtype_from_code(node.integer("stash_type", 1));
    results.push_back(make.cast(normal.mean, stash));
    results.push_back(make.cast(make("Reciprocal", {normal.deviation}), stash));
  }
  make.finish(results);
}

void expand_skip_normalization(const Op& node) {
  Builder make(node);
  const bool has_shift = node.is("SkipLayerNormalization");
  Name sum = make("Add", {node.input_name(0), node.input_name(1)});
  if (const Name bias = node.input_name(has_shift ? 4 : 3); !bias.empty()) sum = make("Add", {sum, bias});
  const Name normal = normalize(make, node, sum, {-1}, 1e-12F).value;
  make.finish({scale_and_shift(make, normal, node.input_name(2), has_shift ? node.input_name(3) : Name()),
               {},
               {},
               sum});
}

void expand_instance_normalization(const Op& node) {
  const std::size_t rank = rank_of(node, 0);
  if (rank < 3) return;
  Builder make(node);
  const Name normal = normalize(make, node, node.input_name(0), axes_between(2, rank)).value;
  const Name scale = per_channel(make, node.input_name(1), rank);
  make.finish(scale_and_shift(make, normal, scale, per_channel(make, node.input_name(2), rank)));
}

/// Its scale and bias are for each group in opset 18, and for each channel from opset 21.
void expand_group_normalization(const Op& node) {
  Builder make(node);
  const Name x = node.input_name(0);
  const Name grouped = make.reshape(x, {0, node.integer("num_groups", 1), -1});
  const Name normal = normalize(make, node, grouped, {2}).value;
  const auto apply_weights = [&](Name value, std::size_t rank) {
    const Name scale = per_channel(make, node.input_name(1), rank);
    return scale_and_shift(make, value, scale, per_channel(make, node.input_name(2), rank));
  };
  const auto restore = [&](Name value) { return make("Reshape", {value, make("Shape", {x})}); };
  const bool is_per_group = node.rewriter().opset_version(node.id()) < 21;
  make.finish(is_per_group ? restore(apply_weights(normal, 3))
                           : apply_weights(restore(normal), rank_of(node, 0)));
}

void expand_batch_normalization(const Op& node) {
  const std::size_t rank = rank_of(node, 0);
  if (node.outputs().size() > 1 || node.integer("training_mode", 0) != 0 || node.integer("spatial", 1) == 0 ||
      node.rewriter().opset_version(node.id()) < 7 || rank < 2)
    return;
  Builder make(node);
  const DType own = dtype_of(node, 0);
  const DType inner = own == DType::float64 ? own : DType::float32;
  const auto weight = [&](std::size_t slot) {
    return make.cast(per_channel(make, node.input_name(slot), rank), inner);
  };
  const Name deviation =
      make("Sqrt", {make("Add", {weight(4), make.number(inner, node.real("epsilon", 1e-5F))})});
  const Name factor = make("Div", {weight(1), deviation});
  const Name centred = make("Sub", {make.cast(node.input_name(0), inner), weight(3)});
  make.finish(make.cast(scale_and_shift(make, centred, factor, weight(2)), own));
}

void expand_lp_normalization(const Op& node) {
  Builder make(node);
  const Name x = make.widened(node.input_name(0));
  const Integers axes{static_cast<std::int64_t>(axis_in(node.integer("axis", -1), rank_of(node, 0)))};
  const Name norm = node.integer("p", 2) == 1
                        ? make.reduce("ReduceSum", make("Abs", {x}), axes)
                        : make("Sqrt", {make.reduce("ReduceSum", make("Mul", {x, x}), axes)});
  // Zeros stay zeros.
  const Name is_zero = make.cast(make("Equal", {norm, make.number(x, 0)}), make.dtype(x));
  make.finish(make.cast(make("Div", {x, make("Add", {norm, is_zero})}), dtype_of(node, 0)));
}

void expand_mean_variance_normalization(const Op& node) {
  const Integers axes = node.attribute("axes") != nullptr ? node.integers("axes") : Integers{0, 2, 3};
  Builder make(node);
  const Name x = make.widened(node.input_name(0));
  const Name centred = make("Sub", {x, make.reduce("ReduceMean", x, axes)});
  const Name deviation = make("Sqrt", {make.reduce("ReduceMean", make("Mul", {centred, centred}), axes)});
  const Name normal = make("Div", {centred, make("Add", {deviation, make.number(x, 1e-9)})});
  make.finish(make.cast(normal, dtype_of(node, 0)));
}

void expand_global_pooling(const Op& node) {
  if (rank_of(node, 0) < 3) return;
  Builder make(node);
  make.finish(make.reduce(node.is("GlobalMaxPool") ? "ReduceMax" : "ReduceMean", node.input_name(0),
                          axes_between(2, rank_of(node, 0))));
}

/// Each in terms of ReduceSum.
void expand_reduction(const Op& node) {
  const std::optional<Integers> stated = node.list("axes", 1);
  if (!stated) throw NearMiss("its axes are computed; fold-constants may make them a constant");
  if (stated->empty() && node.integer("noop_with_empty_axes", 0) != 0) return;
  if (!is_float(dtype_of(node, 0)) && !node.is({"ReduceL1", "ReduceSumSquare"})) return;
  const Integers axes = stated->empty() ? axes_between(0, rank_of(node, 0)) : *stated;
  Builder make(node);
  const Name x = node.input_name(0);
  const DType own = dtype_of(node, 0);
  Name terms = make.widened(x);
  if (node.is("ReduceL1")) terms = make("Abs", {terms});
  if (node.is({"ReduceL2", "ReduceSumSquare"})) terms = make("Mul", {terms, terms});
  const std::int64_t keeps_axes = node.integer("keepdims", 1);
  Name shift;
  if (node.is("ReduceLogSumExp")) {
    // The largest term becomes 1, unless it is infinite.
    const Name highest = make("Max", {make.reduce("ReduceMax", terms, axes),
                                      make.constant(extreme_number(make.dtype(terms), false))});
    shift = make("Min", {highest, make.constant(extreme_number(make.dtype(terms), true))});
    terms = make("Exp", {make("Sub", {terms, shift})});
  }
  Name sum = make.along("ReduceSum", terms, axes).set_integer("keepdims", keeps_axes).output();
  if (node.is("ReduceL2")) sum = make("Sqrt", {sum});
  if (node.is({"ReduceLogSum", "ReduceLogSumExp"})) sum = make("Log", {sum});
  if (!shift.empty()) sum = make("Add", {sum, keeps_axes != 0 ? shift : make.squeeze(shift, axes)});
  make.finish(make.cast(sum, own));
}

}  // namespace

std::vector<Expansion> normalization_expansions() {
  return {{{"BatchNormalization"}, expand_batch_normalization},
          {{"GlobalAveragePool", "GlobalMaxPool"}, expand_global_pooling},
          {{"GroupNormalization"}, expand_group_normalization},
          {{"InstanceNormalization"}, expand_instance_normalization},
          {{"LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization"},
           expand_layer_normalization},
          {{"com.microsoft::SkipLayerNormalization", "com.microsoft::SkipSimplifiedLayerNormalization"},
           expand_skip_normalization},
          {{"LpNormalization"}, expand_lp_normalization},
          {{"MeanVarianceNormalization"}, expand_mean_variance_normalization},
          {{"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceSumSquare"}, expand_reduction}};
}

}  // namespace graphlens::onnx::passes
