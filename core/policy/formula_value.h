#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/index/ids.h"
#include "core/ir/tensor.h"
#include "core/symbolic/dim.h"

namespace graphlens::formula {

/// Longer lists are unknown.
constexpr std::size_t longest_list = 1U << 16U;

/// Nothing is known of it, not even its sort. A `Dim` that is unknown is at least no list.
struct Unknown {};
struct None {};
struct Value;
using Values = std::vector<Value>;
using List = std::shared_ptr<const Values>;
/// A part of the model. A `Tensor` is an attribute's.
using Object = std::variant<ValueId, NodeId, GraphId, const Tensor*>;

/// Integers are `Dim`s, and truth values are 1, 0 or unknown. A text lies in the model or in the formula.
struct Value : std::variant<Unknown, None, Dim, double, std::string_view, List, Object> {
  using variant::variant;

  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(this);
  }
  [[nodiscard]] bool is_none() const { return as<None>() != nullptr; }
  [[nodiscard]] bool is_unknown() const;
};

enum class Sort : std::uint8_t { any, number, text, list, object };

/// "a list"
std::string_view format_as(Sort sort);
/// `any` for None and for the unknown.
Sort sort_of(const Value& value);

/// A formula puts a value to a use that its sort does not have. The text follows "the formula".
struct EvaluationError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Nothing is "unknown".
using Truth = std::optional<bool>;

Value from_truth(Truth truth);
Value from_size(std::size_t size);
Value list_of(Values items);
Value list_of(std::span<const Dim> dims);

/// As in Python, None and what is zero or empty are false.
Truth truth_of(const Value& value);
/// Null if it is unknown. None has no items. Throws `EvaluationError`, as do those below.
const Values* items_of(const Value& value);
/// Nothing unless it is a whole number that is known.
std::optional<std::int64_t> integer_of(const Value& value);
std::optional<double> real_of(const Value& value);

enum class Arithmetic : std::uint8_t { add, subtract, multiply, divide, floor_divide, modulo, min, max };
enum class Comparison : std::uint8_t { equal, unequal, less, at_most, greater, at_least, in, not_in };

/// The sort of the result. Throws `EvaluationError` if there can be none.
Sort sort_after(Arithmetic operation, Sort left, Sort right);
void expect_comparable(Comparison comparison, Sort left, Sort right);

Value compute(Arithmetic operation, const Value& left, const Value& right);
Truth compare(Comparison comparison, const Value& left, const Value& right);
/// Unknown past either end.
Value item_at(const Value& list, const Value& position);
/// A bound that is left out is None.
Value slice_of(const Value& list, const Value& from, const Value& to, const Value& step);

/// For messages. Long lists are cut short.
std::string to_string(const Value& value);

}  // namespace graphlens::formula
