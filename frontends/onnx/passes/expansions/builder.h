#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <string_view>
#include <vector>

#include "frontends/onnx/passes/opsets/conversion.h"

namespace graphlens::onnx::passes {

/// Writes the nodes that take one node's place, in the form that its opset has for each. What that opset
/// cannot say throws `NearMiss`. The model is not changed before `finish`.
class Builder {
 public:
  static constexpr std::int64_t to_the_end = std::numeric_limits<std::int32_t>::max();

  explicit Builder(const Op& node) : node_(node) {}

  NodeDraft& add(std::string_view op, std::vector<Name> inputs);
  Name operator()(std::string_view op, std::vector<Name> inputs) {
    return add(op, std::move(inputs)).output();
  }
  /// The node's own op and attributes, on other inputs. It has a new value for each output that has a name.
  NodeDraft& again(std::vector<Name> inputs);
  /// `op` over two values at a time.
  Name chain(std::string_view op, std::span<const Name> inputs);

  /// Unknown for a value that is not followed, such as a Cast's input of unknown dtype.
  [[nodiscard]] DType dtype(Name value) const;

  Name constant(const Array& array);
  Name list(const Integers& values);
  Name number(DType dtype, double value) { return constant(Array::filled(dtype, {}, value)); }
  /// A scalar of the dtype of `like`.
  Name number(Name like, double value);
  /// The size of an axis of one of the node's inputs, as a list of one. It is a constant where it is known.
  Name size(std::size_t slot, std::int64_t axis);
  /// 0, 1, … up to the size of that axis.
  Name positions(std::size_t slot, std::int64_t axis) { return count_to(size(slot, axis)); }
  Name count_to(Name size);
  /// Add, Sub, Mul or Div on lists of one size; a constant if both are.
  Name arithmetic(std::string_view op, Name a, Name b);
  /// Nothing unless it is a list that this builder has made a constant.
  [[nodiscard]] const Integers* numbers(Name value) const;

  Name cast(Name value, DType to);
  /// A float of 16 bits as a float32, in which a sum does not overflow long before the result does.
  Name widened(Name x) { return is_float(dtype(x)) && bits_of(dtype(x)) < 32 ? cast(x, DType::float32) : x; }
  Name concat(std::vector<Name> values, std::int64_t axis);
  Name gather(Name data, Name indices, std::int64_t axis);
  /// `pads` has the starts of all axes, and then their ends.
  Name pad(Name x, const Integers& pads, double value);
  /// Keeps the axes, with size 1.
  Name reduce(std::string_view op, Name x, const Integers& axes) {
    return along(op, x, axes).set_integer("keepdims", 1).output();
  }
  Name reshape(Name x, const Integers& target) { return (*this)("Reshape", {x, list(target)}); }
  Name reverse(Name x, std::int64_t axis) { return slice(x, axis, -1, -to_the_end, -1); }
  Name slice(Name x, std::int64_t axis, std::int64_t start, std::int64_t end, std::int64_t step = 1);
  Name squeeze(Name x, const Integers& axes) { return axes.empty() ? x : along("Squeeze", x, axes).output(); }
  Name transpose(Name x, const Integers& perm);
  /// A constant stays one, since converters want weights so.
  Name unsqueeze(Name x, const Integers& axes);
  /// An op whose `axes` are an attribute in some opsets, and an input in others.
  NodeDraft& along(std::string_view op, Name x, const Integers& axes);

  /// Replaces the node. `results` become its outputs, slot by slot. What they do not need is left out.
  void finish(const std::vector<Name>& results);
  void finish(Name result) { finish(std::vector{result}); }

 private:
  [[nodiscard]] const OpSchema& schema_of(std::string_view op) const;
  [[nodiscard]] std::int64_t checked_axis(std::int64_t axis) const;
  NodeDraft& append(std::string_view op, std::vector<Name> inputs);
  void infer_dtypes(const NodeDraft& draft);
  void require_expressible(const NodeDraft& draft) const;
  void rename(Name from, Name to);

  Op node_;
  std::deque<NodeDraft> drafts_;
  // By the id of a name.
  std::map<std::uint32_t, DType> dtypes_;
  std::map<std::uint32_t, Integers> lists_;
};

/// `first`, `first + 1`, … up to before `end`.
Integers axes_between(std::size_t first, std::size_t end);
/// The size of an axis of an input, if it is a number. Throws `NearMiss` if it is not.
std::int64_t size_of(const Op& node, std::size_t slot, std::int64_t axis);
/// The sizes of a Split's outputs along `axis`. Throws `NearMiss` unless all are numbers.
Integers part_sizes(const Op& split, std::size_t axis);
/// Unknown if the rank is.
Dim dim_of(const Op& node, std::size_t slot, std::int64_t axis);

}  // namespace graphlens::onnx::passes
