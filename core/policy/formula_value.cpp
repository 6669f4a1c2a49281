#include "core/policy/formula_value.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace graphlens::formula {
namespace {

constexpr std::size_t most_items_shown = 8;

Truth negation(Truth truth) { return truth ? Truth(!*truth) : truth; }

Dim compute_dims(Arithmetic operation, const Dim& a, const Dim& b) {
  switch (operation) {
    case Arithmetic::add: return a + b;
    case Arithmetic::subtract: return a - b;
    case Arithmetic::multiply: return a * b;
    case Arithmetic::divide: return exact_div(a, b);
    case Arithmetic::floor_divide: return floor_div(a, b);
    case Arithmetic::modulo: return floor_mod(a, b);
    case Arithmetic::min: return min(a, b);
    case Arithmetic::max: return max(a, b);
  }
  return {};
}

Value compute_reals(Arithmetic operation, double a, double b) {
  switch (operation) {
    case Arithmetic::add: return a + b;
    case Arithmetic::subtract: return a - b;
    case Arithmetic::multiply: return a * b;
    case Arithmetic::divide: return b == 0 ? Value() : a / b;
    case Arithmetic::floor_divide: return b == 0 ? Value() : std::floor(a / b);
    case Arithmetic::modulo: return b == 0 ? Value() : a - (b * std::floor(a / b));
    case Arithmetic::min: return std::min(a, b);
    case Arithmetic::max: return std::max(a, b);
  }
  return {};
}

Value joined(const Value& left, const Value& right) {
  const Values* first = items_of(left);
  const Values* second = items_of(right);
  if (first == nullptr || second == nullptr) return {};
  Values items = *first;
  items.append_range(*second);
  return list_of(std::move(items));
}

Value repeated(const Values& items, const Value& times) {
  const auto count = integer_of(times);
  if (!count || std::cmp_greater(*count, longest_list / std::max<std::size_t>(items.size(), 1))) return {};
  Values all;
  for (std::int64_t i = 0; i < *count; ++i) all.append_range(items);
  return list_of(std::move(all));
}

Truth is_less(const Value& left, const Value& right) {
  const Dim* a = left.as<Dim>();
  const Dim* b = right.as<Dim>();
  if (a != nullptr && b != nullptr) {
    if (a->is_number() && b->is_number()) return a->number() < b->number();
    if (provably_less(*a, *b)) return true;
    return provably_at_most(*b, *a) ? Truth(false) : std::nullopt;
  }
  const auto x = real_of(left);
  const auto y = real_of(right);
  return x && y && !std::isnan(*x) && !std::isnan(*y) ? Truth(*x < *y) : std::nullopt;
}

Truth lists_equal(const Values& left, const Values& right) {
  if (left.size() != right.size()) return false;
  Truth all = true;
  for (std::size_t i = 0; i < left.size(); ++i) {
    const Truth same = compare(Comparison::equal, left[i], right[i]);
    if (same == false) return false;
    if (!same) all = std::nullopt;
  }
  return all;
}

Truth is_equal(const Value& left, const Value& right) {
  if (left.is_unknown() || right.is_unknown()) return std::nullopt;
  if (left.is_none() || right.is_none()) return left.is_none() && right.is_none();
  if (const auto* text = left.as<std::string_view>()) return *text == *right.as<std::string_view>();
  if (const auto* list = left.as<List>()) return lists_equal(**list, **right.as<List>());
  if (const auto* object = left.as<Object>()) return *object == *right.as<Object>();
  if (left.as<Dim>() == nullptr || right.as<Dim>() == nullptr) {
    const auto x = real_of(left);
    const auto y = real_of(right);
    return x && y ? Truth(*x == *y) : std::nullopt;
  }
  if (*left.as<Dim>() == *right.as<Dim>()) return true;
  return is_less(left, right) == true || is_less(right, left) == true ? Truth(false) : std::nullopt;
}

Truth is_among(const Value& wanted, const Value& whole) {
  if (const auto* text = whole.as<std::string_view>()) {
    const auto* part = wanted.as<std::string_view>();
    return part != nullptr ? Truth(text->contains(*part)) : std::nullopt;
  }
  const Values* items = items_of(whole);
  if (items == nullptr) return std::nullopt;
  Truth any = false;
  for (const Value& item : *items) {
    const Truth same = compare(Comparison::equal, wanted, item);
    if (same == true) return true;
    if (!same) any = std::nullopt;
  }
  return any;
}

}  // namespace

bool Value::is_unknown() const {
  return as<Unknown>() != nullptr || (as<Dim>() != nullptr && !as<Dim>()->is_known());
}

std::string_view format_as(Sort sort) {
  constexpr auto names =
      std::to_array<std::string_view>({"a value", "a number", "a text", "a list", "a tensor, node or graph"});
  return names[std::to_underlying(sort)];
}

Sort sort_of(const Value& value) {
  if (value.is_unknown() || value.is_none()) return Sort::any;
  if (value.as<std::string_view>() != nullptr) return Sort::text;
  if (value.as<List>() != nullptr) return Sort::list;
  return value.as<Object>() != nullptr ? Sort::object : Sort::number;
}

Value from_truth(Truth truth) { return truth ? Dim(*truth ? 1 : 0) : Dim(); }

Value from_size(std::size_t size) { return Dim(static_cast<std::int64_t>(size)); }

Value list_of(Values items) {
  if (items.size() > longest_list) return {};
  return std::make_shared<const Values>(std::move(items));
}

Value list_of(std::span<const Dim> dims) { return list_of(Values(dims.begin(), dims.end())); }

Truth truth_of(const Value& value) {
  if (value.is_none()) return false;
  if (const auto* text = value.as<std::string_view>()) return !text->empty();
  if (const auto* list = value.as<List>()) return !(*list)->empty();
  if (value.as<Object>() != nullptr) return true;
  return negation(is_equal(value, Dim(0)));
}

const Values* items_of(const Value& value) {
  static const Values no_items;
  if (value.is_unknown()) return nullptr;
  if (value.is_none()) return &no_items;
  if (const auto* list = value.as<List>()) return list->get();
  throw EvaluationError(fmt::format("uses {} as a list", sort_of(value)));
}

std::optional<std::int64_t> integer_of(const Value& value) {
  const Dim* dim = value.as<Dim>();
  return dim != nullptr && dim->is_number() ? std::optional(dim->number()) : std::nullopt;
}

std::optional<double> real_of(const Value& value) {
  if (const auto* real = value.as<double>()) return *real;
  return integer_of(value).transform([](std::int64_t number) { return static_cast<double>(number); });
}

Sort sort_after(Arithmetic operation, Sort left, Sort right) {
  const auto both = [&](Sort a, Sort b) {
    return (left == a || left == Sort::any) && (right == b || right == Sort::any);
  };
  const bool may_be_list = (operation == Arithmetic::add && both(Sort::list, Sort::list)) ||
                           (operation == Arithmetic::multiply &&
                            (both(Sort::list, Sort::number) || both(Sort::number, Sort::list)));
  if (both(Sort::number, Sort::number)) return may_be_list ? Sort::any : Sort::number;
  if (may_be_list) return Sort::list;
  throw EvaluationError(fmt::format("computes with {} and {}", left, right));
}

void expect_comparable(Comparison comparison, Sort left, Sort right) {
  const auto may_be = [](Sort sort, Sort wanted) { return sort == wanted || sort == Sort::any; };
  if (comparison == Comparison::in || comparison == Comparison::not_in) {
    if (may_be(right, Sort::list) || (right == Sort::text && may_be(left, Sort::text))) return;
    throw EvaluationError(fmt::format("looks for {} in {}", left, right));
  }
  const bool is_order = comparison != Comparison::equal && comparison != Comparison::unequal;
  if (is_order ? may_be(left, Sort::number) && may_be(right, Sort::number)
               : may_be(left, right) || right == Sort::any)
    return;
  throw EvaluationError(fmt::format("compares {} with {}", left, right));
}

Value compute(Arithmetic operation, const Value& left, const Value& right) {
  if (sort_after(operation, sort_of(left), sort_of(right)) == Sort::list) {
    if (operation == Arithmetic::add) return joined(left, right);
    return sort_of(left) == Sort::list ? repeated(**left.as<List>(), right)
                                       : repeated(**right.as<List>(), left);
  }
  const auto x = real_of(left);
  const auto y = real_of(right);
  if (left.as<Dim>() != nullptr && right.as<Dim>() != nullptr &&
      (operation != Arithmetic::divide || !x || !y))
    return compute_dims(operation, *left.as<Dim>(), *right.as<Dim>());
  return x && y ? compute_reals(operation, *x, *y) : Value();
}

Truth compare(Comparison comparison, const Value& left, const Value& right) {
  expect_comparable(comparison, sort_of(left), sort_of(right));
  switch (comparison) {
    case Comparison::equal: return is_equal(left, right);
    case Comparison::unequal: return negation(is_equal(left, right));
    case Comparison::less: return is_less(left, right);
    case Comparison::at_least: return negation(is_less(left, right));
    // NOLINTBEGIN(*-suspicious-call-argument): the sides are swapped on purpose.
    case Comparison::greater: return is_less(right, left);
    case Comparison::at_most: return negation(is_less(right, left));
    // NOLINTEND(*-suspicious-call-argument)
    case Comparison::in: return is_among(left, right);
    case Comparison::not_in: return negation(is_among(left, right));
  }
  return std::nullopt;
}

Value item_at(const Value& list, const Value& position) {
  if (const Sort sort = sort_of(position); sort != Sort::any && sort != Sort::number)
    throw EvaluationError(fmt::format("uses {} as a position", sort));
  const Values* items = items_of(list);
  const auto number = integer_of(position);
  if (items == nullptr || !number) return Dim();
  const std::int64_t at = *number < 0 ? *number + std::ssize(*items) : *number;
  return at >= 0 && at < std::ssize(*items) ? (*items)[static_cast<std::size_t>(at)] : Dim();
}

Value slice_of(const Value& list, const Value& from, const Value& to, const Value& step) {
  const Values* items = items_of(list);
  if (items == nullptr) return {};
  const std::int64_t size = std::ssize(*items);
  const auto bound = [&](const Value& given, std::int64_t fallback) -> std::optional<std::int64_t> {
    if (given.is_none()) return fallback;
    return integer_of(given).transform(
        [&](std::int64_t at) { return std::clamp<std::int64_t>(at < 0 ? at + size : at, 0, size); });
  };
  const auto first = bound(from, 0);
  const auto end = bound(to, size);
  const auto stride = step.is_none() ? std::optional<std::int64_t>(1) : integer_of(step);
  if (!first || !end || !stride) return {};
  if (*stride < 1) throw EvaluationError("has a slice whose step is not positive");
  Values part;
  for (std::int64_t at = *first; at < *end; at += std::min(*stride, size))
    part.push_back((*items)[static_cast<std::size_t>(at)]);
  return list_of(std::move(part));
}

std::string to_string(const Value& value) {
  if (value.is_none()) return "none";
  if (const auto* dim = value.as<Dim>()) return format_as(*dim);
  if (const auto* real = value.as<double>()) return fmt::format("{:g}", *real);
  if (const auto* text = value.as<std::string_view>()) return std::string(*text);
  const auto* list = value.as<List>();
  if (list == nullptr) return "?";
  std::string shown = "[";
  for (std::size_t i = 0; i < std::min((*list)->size(), most_items_shown); ++i)
    shown += (i == 0 ? "" : ", ") + to_string((**list)[i]);
  return shown + ((*list)->size() > most_items_shown ? ", ...]" : "]");
}

}  // namespace graphlens::formula
