#include "core/policy/formula_functions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace graphlens::formula {
namespace {

constexpr std::size_t many_arguments = 16;

/// `any` looks for a true item, and `all` for a false one.
template <bool Sought>
Value seek(const Values& arguments) {
  const Values* items = items_of(arguments.front());
  if (items == nullptr) return Dim();
  Truth result = !Sought;
  for (const Value& item : *items) {
    const Truth truth = truth_of(item);
    if (truth == Sought) return from_truth(Sought);
    if (!truth) result = std::nullopt;
  }
  return from_truth(result);
}

Value length(const Values& arguments) {
  if (const auto* text = arguments.front().as<std::string_view>()) return from_size(text->size());
  const Values* items = items_of(arguments.front());
  return items != nullptr ? from_size(items->size()) : Dim();
}

/// Over one list, or else over the arguments.
template <Arithmetic Operation>
Value fold(const Values& arguments) {
  const Values* items = arguments.size() == 1 ? items_of(arguments.front()) : &arguments;
  if (items == nullptr) return Dim();
  if (items->empty()) {
    if (Operation == Arithmetic::min || Operation == Arithmetic::max) return Dim();
    return Dim(Operation == Arithmetic::add ? 0 : 1);
  }
  Value result = items->front();
  for (const Value& item : std::span(*items).subspan(1)) result = compute(Operation, result, item);
  return result;
}

Value magnitude(const Values& arguments) {
  return compute(Arithmetic::max, arguments.front(),
                 compute(Arithmetic::subtract, Dim(0), arguments.front()));
}

Value rounded_down(const Values& arguments) {
  constexpr double largest = 9e18;
  const auto* real = arguments.front().as<double>();
  if (real == nullptr) return compute(Arithmetic::floor_divide, arguments.front(), Dim(1));
  return std::abs(*real) < largest ? Dim(static_cast<std::int64_t>(std::floor(*real))) : Dim();
}

Value in_order(const Values& arguments) {
  const Values* items = items_of(arguments.front());
  const auto is_ordered = [](const Value& item) { return !std::isnan(real_of(item).value_or(NAN)); };
  if (items == nullptr || !std::ranges::all_of(*items, is_ordered)) return {};
  Values sorted = *items;
  std::ranges::sort(sorted, {}, [](const Value& item) { return real_of(item).value_or(0); });
  return list_of(std::move(sorted));
}

Value count_up(const Values& arguments) {
  const Value first = arguments.size() == 2 ? arguments.front() : Dim(0);
  const auto count = integer_of(compute(Arithmetic::subtract, arguments.back(), first));
  if (!count || std::cmp_greater(*count, longest_list)) return {};
  Values numbers;
  for (std::int64_t i = 0; i < *count; ++i) numbers.push_back(compute(Arithmetic::add, first, Dim(i)));
  return list_of(std::move(numbers));
}

Value zipped(const Values& arguments) {
  std::vector<const Values*> lists;
  std::size_t shortest = longest_list;
  for (const Value& argument : arguments) {
    if (lists.emplace_back(items_of(argument)) == nullptr) return {};
    shortest = std::min(shortest, lists.back()->size());
  }
  Values rows;
  for (std::size_t i = 0; i < shortest; ++i) {
    Values row;
    for (const Values* list : lists) row.push_back((*list)[i]);
    rows.push_back(list_of(std::move(row)));
  }
  return list_of(std::move(rows));
}

Value is_known(const Values& arguments) { return from_truth(!arguments.front().is_unknown()); }

Value is_dynamic(const Values& arguments) {
  if (const Sort sort = sort_of(arguments.front()); sort != Sort::any && sort != Sort::number)
    throw EvaluationError("gives dynamic() something other than one dimension");
  const Dim* dim = arguments.front().as<Dim>();
  return dim != nullptr && dim->is_known() ? from_truth(dim->is_symbolic()) : Dim();
}

}  // namespace

std::span<const Builtin> builtins() {
  static constexpr auto all = std::to_array<Builtin>({
      {.name = "any", .call = seek<true>},
      {.name = "all", .call = seek<false>},
      {.name = "len", .call = length},
      {.name = "min", .most_arguments = many_arguments, .call = fold<Arithmetic::min>},
      {.name = "max", .most_arguments = many_arguments, .call = fold<Arithmetic::max>},
      {.name = "sum", .call = fold<Arithmetic::add>},
      {.name = "prod", .call = fold<Arithmetic::multiply>},
      {.name = "abs", .call = magnitude},
      {.name = "floor", .call = rounded_down},
      {.name = "sorted", .result = Sort::list, .call = in_order},
      {.name = "range", .most_arguments = 2, .result = Sort::list, .call = count_up},
      {.name = "zip", .least_arguments = 2, .most_arguments = 4, .result = Sort::list, .call = zipped},
      {.name = "known", .call = is_known},
      {.name = "dynamic", .call = is_dynamic},
  });
  return all;
}

}  // namespace graphlens::formula
