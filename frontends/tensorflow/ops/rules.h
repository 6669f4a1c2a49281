#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/ops/contents.h"
#include "core/ops/shapes.h"
#include "frontends/tensorflow/ops/catalogue.h"

/// Shape rules. One runs on a node with the right attributes and number of inputs, whose outputs have their
/// dtypes.
namespace graphlens::tensorflow {

using ShapeRule = void (*)(OpContext&);

struct Rule {
  /// Parted by spaces.
  std::string_view ops;
  ShapeRule infer;
};

// One list for each file of rules.
std::span<const Rule> control_flow_rules();
std::span<const Rule> elementwise_rules();
std::span<const Rule> gathering_rules();
std::span<const Rule> generator_rules();
std::span<const Rule> layer_rules();
std::span<const Rule> linear_algebra_rules();
std::span<const Rule> media_rules();
std::span<const Rule> record_rules();
std::span<const Rule> reduction_rules();
std::span<const Rule> reshaping_rules();
std::span<const Rule> slicing_rules();
std::span<const Rule> state_rules();
std::span<const Rule> window_rules();

/// Null if the op has none.
ShapeRule find_rule(std::string_view op);
bool is_among(std::string_view name, std::string_view names);

// Rules that several files list.
void infer_like_first(OpContext& op);
void infer_scalars(OpContext& op);
/// From the attribute `shape`, where no axes mean an unknown rank.
void infer_from_old_shape_attribute(OpContext& op);

/// Gives an output all that is known of an input, but keeps its dtype.
void pass_through(OpContext& op, std::size_t input, std::size_t output);
/// Nothing if the attribute is absent, or has no such position.
Shape shape_attribute(const OpContext& op, std::string_view name, std::size_t position = 0);
/// The input's shape, or as many unknown sizes. Fails at another rank.
Dims dims_at_rank(const OpContext& op, std::size_t slot, std::size_t rank);
/// The sizes that a vector holds. Fails on a negative one.
Shape sizes_in(const OpContext& op, std::size_t slot);
/// The size that a scalar holds. Fails on a negative one.
Dim size_in(const OpContext& op, std::size_t slot);
/// The axis that a scalar holds, counted from 0, if it is known. Fails if `of`, at this rank, has no such
/// axis.
std::optional<std::size_t> axis_in(const OpContext& op, std::size_t slot, std::size_t rank,
                                   std::size_t of = 0);
/// What is known of a shape that both describe.
Shape merge_shapes(Shape a, const Shape& b);
/// The shape of inputs that must all have one.
Shape require_same_shape(const OpContext& op, std::size_t first, std::size_t count);
/// Nothing if either is unknown.
Shape join_shapes(Shape front, const Shape& back);
/// Without the first `count` axes; nothing if it has fewer.
Shape trailing_shape(const Shape& shape, std::size_t count);

}  // namespace graphlens::tensorflow
