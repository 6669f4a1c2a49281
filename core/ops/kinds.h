#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/ops/scalars.h"

/// The kinds of op that formats share. Each has a file in core/ops/kinds, with its shape, the conditions that
/// it puts on sizes, its constant values and its cost. A frontend binds its ops to them by reading their
/// parameters from the node. Unless a parameter says otherwise, the data is input 0.
namespace graphlens::ops {

using Rule = void (*)(OpContext&);

struct Binding {
  /// Parted by spaces.
  std::string_view ops;
  Rule rule;
  /// Older forms of the ops are not bound.
  std::int64_t since_version = 0;
};

bool is_among(std::string_view name, std::string_view names);
/// Null if the op is not bound.
Rule find_rule(std::initializer_list<std::span<const Binding>> tables, std::string_view op,
               std::int64_t version = 0);

// elementwise.cpp
void same_shape(OpContext& op);
/// Gives an output all that is known of an input, but keeps its dtype.
void pass_through(OpContext& op, std::size_t input, std::size_t output);
/// On all inputs, broadcast together. Without `scalar`, its values are not computed.
void elementwise(OpContext& op, const ScalarOp* scalar);
inline void broadcasting(OpContext& op) { elementwise(op, nullptr); }
template <const ScalarOp& Scalar>
void compute(OpContext& op) {
  elementwise(op, &Scalar);
}
/// To the dtype that the output has.
void cast(OpContext& op);
/// By the condition in input 0.
void select(OpContext& op);
/// The bounds are inputs 1 and 2, or else these, for floats.
void clip(OpContext& op, double lowest, double highest);

// reshape.cpp
void reshape(OpContext& op, const Argument& target, bool zero_copies_axis);
void flatten(OpContext& op, std::int64_t axis);
/// If no axes are given, each of size 1 goes.
void squeeze(OpContext& op, const Argument& axes);
void unsqueeze(OpContext& op, const Argument& axes);
/// Moves blocks of an image to its channels, or back.
void space_to_depth(OpContext& op, const Dim& block, std::size_t channel_axis, bool is_inverse);

// transpose.cpp
/// If no order is given, it is reversed.
void transpose(OpContext& op, const Argument& order);
void reverse(OpContext& op, const Argument& axes);

// repeat.cpp
/// If `is_one_way`, the result has the target shape; if not, the two are broadcast together.
void expand(OpContext& op, const Argument& target, bool is_one_way);
void tile(OpContext& op, const Argument& repeats);

// generate.cpp
/// `value` is a small tensor of one element.
void fill(OpContext& op, const Shape& shape, const Fact& value);
/// From its three inputs. If `must_advance`, a step away from the limit is a fault.
void range(OpContext& op, bool must_advance);
/// Makes the output a vector of these sizes.
void set_sizes(OpContext& op, std::size_t output, const Shape& sizes);
void size(OpContext& op);
/// The depth is input 1.
void one_hot(OpContext& op, const Argument& axis);

// concat.cpp
/// If `skips_empty`, an input without elements may have any shape.
void concat(OpContext& op, Inputs parts, const Argument& axis, bool skips_empty = false);
void stack(OpContext& op, const Argument& axis);

// slice.cpp
/// What Python writes between brackets, for one axis.
struct Subscript {
  enum class Kind : std::uint8_t { range, index, new_axis };

  Kind kind = Kind::range;
  /// Nothing for the very start or end. An index is `start`.
  std::optional<Dim> start;
  std::optional<Dim> end;
  Dim step = 1;
};
/// The axes that the subscripts leave are kept. Going backwards from before the start gives no element in
/// Python, and the first if `clamps_start`.
void slice(OpContext& op, std::span<const Subscript> subscripts, bool clamps_start = false);
/// By three lists, and the attributes `begin_mask`, `end_mask`, `ellipsis_mask`, `new_axis_mask` and
/// `shrink_axis_mask`.
void strided_slice(OpContext& op, const Argument& begin, const Argument& end, const Argument& strides);
/// A block that must lie within the input. A size of -1 is all the rest.
void take_block(OpContext& op, const Argument& begin, const Argument& sizes);
/// One part for each output. Without sizes they are equal, but that the last may be smaller if `is_uneven`.
struct Split {
  std::size_t data = 0;
  Argument axis;
  Argument sizes;
  bool is_uneven = false;
  /// Whether one size may be -1.
  bool has_rest = false;
};
void split(OpContext& op, const Split& parts);
void unstack(OpContext& op, const Argument& axis);

// pad.cpp
enum class PadMode : std::uint8_t { constant, reflect, symmetric, repeat };
/// `before` and `after` have an amount for each axis. A constant's value is input 2, or else 0.
void pad(OpContext& op, const Dims& before, const Dims& after, PadMode mode);
/// Keeps what is on and above the diagonal that input 1 gives, or on and below it.
void triangle(OpContext& op, bool is_upper);

// gather.cpp; the indices are input 1.
enum class Indices : std::uint8_t {
  /// A negative one counts from the end.
  wrap,
  /// One out of range fails on some devices and gives zeros on others. It limits the sizes, but is no error.
  unchecked,
};
/// `data` is the shape of input 0, or of what that refers to.
void gather(OpContext& op, const Shape& data, const Argument& axis, std::size_t batch_axes, Indices indices);
/// The shape of the slices that indices pick, whose last axis runs over the axes of the data.
Shape picked_slices(const OpContext& op, std::int64_t batch_axes, Indices indices);
void gather_elements(OpContext& op, const Argument& axis);
/// Gives the axis, if the data's rank is known.
std::optional<std::size_t> require_element_indices(const OpContext& op, const Argument& axis);

// reduce.cpp
struct Reduction {
  /// If they are not given, all are reduced.
  Argument axes;
  bool keeps_axes = false;
  bool may_repeat_axes = false;
  /// Without it, values are not computed.
  const ScalarOp* combine = nullptr;
};
void reduce(OpContext& op, const Reduction& reduction);
void arg_reduce(OpContext& op, const Argument& axis, bool keeps_axis);
void top_k(OpContext& op, const Argument& count, std::int64_t axis);
void cumulative_sum(OpContext& op, const Argument& axis);

// matmul.cpp
struct Product {
  std::size_t a = 0;
  std::size_t b = 1;
  bool transposes_a = false;
  bool transposes_b = false;
  /// If not, the leading axes must be equal.
  bool broadcasts = true;
};
/// As NumPy's: the last two axes are a matrix, and a vector is a row or a column.
Shape matmul(const OpContext& op, const Product& product = {});

// einsum.cpp
/// By the attribute `equation`. Unless `broadcasts`, only the axes under an ellipsis are broadcast.
void einsum(OpContext& op, bool broadcasts);

// window.cpp
/// How a kernel slides along one axis of an input.
struct WindowAxis {
  std::size_t axis = 0;
  Dim kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t pad_before = 0;
  std::int64_t pad_after = 0;

  [[nodiscard]] Dim reach() const { return ((kernel - 1) * dilation) + 1; }
};
struct Window {
  enum class Padding : std::uint8_t { given, same, unknown };
  /// What a window does that is larger than its input.
  enum class Overhang : std::uint8_t { fails, gives_nothing, rounds_to_zero };
  enum class Rounding : std::uint8_t {
    down,
    /// But a window that would start in the end padding is dropped.
    up,
    /// As `up` in runtimes, and without that exception in the specification.
    up_in_doubt,
  };

  std::vector<WindowAxis> axes;
  Padding padding = Padding::given;
  Overhang overhang = Overhang::fails;
  Rounding rounding = Rounding::down;
};
/// The shape of the input, with the number of the window's places on each axis that it slides along.
Dims slide(OpContext& op, std::size_t slot, std::size_t rank, const Window& window);
struct Convolution {
  std::size_t x = 0;
  std::size_t w = 1;
  std::optional<std::size_t> bias;
  std::int64_t channel_axis = 1;
  /// The axes of the weights that count a group's input channels, and the output channels.
  std::int64_t inputs_axis = 1;
  std::int64_t outputs_axis = 0;
  /// Nothing if the channels imply them.
  std::optional<std::int64_t> groups;
  /// Whether the weights' axes count all input channels, and the outputs for each.
  bool is_depthwise = false;
};
/// Without a window, the rank is unknown, and only the channels are checked.
Shape convolve(OpContext& op, const Convolution& convolution, const std::optional<Window>& window);
/// That the input has the channels that an axis of the weights, times `groups`, calls for.
void require_channels(const OpContext& op, InputAxis channels, InputAxis in_weights, std::int64_t groups);

}  // namespace graphlens::ops
