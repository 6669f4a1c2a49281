#include "core/types/fact.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/ir/elements.h"
#include "core/support/hash.h"

namespace graphlens {
namespace {

std::uint64_t bits_of_real(double value) { return std::bit_cast<std::uint64_t>(value); }

bool fits(const Type& type, std::size_t count, std::size_t most) {
  if (count > most || !type.shape || !std::ranges::all_of(*type.shape, &Dim::is_number)) return false;
  return product(*type.shape).is(static_cast<std::int64_t>(count));
}

}  // namespace

bool Fact::operator==(const Fact& other) const {
  if (type != other.type || elements != other.elements) return false;
  if (range != other.range && (!range || !other.range || *range != *other.range)) return false;
  if (!reals || !other.reals) return !reals && !other.reals;
  // By bits, so that a NaN equals itself.
  return std::ranges::equal(*reals, *other.reals, {}, bits_of_real, bits_of_real);
}

FactPtr share(Fact fact) {
  if (fact.elements) {
    const bool says_nothing = !fact.elements->empty() && std::ranges::none_of(*fact.elements, &Dim::is_known);
    if (says_nothing || !fits(fact.type, fact.elements->size(), max_carried_elements)) fact.elements.reset();
  }
  if (fact.reals && !fits(fact.type, fact.reals->size(), max_carried_reals)) fact.reals.reset();

  if (fact.elements || fact.reals) fact.range.reset();
  if (fact.type.shape) {
    for (Dim& dim : *fact.type.shape) {
      if (dim.is_symbolic() && !is_evidently_size(dim)) dim = as_size(dim);
    }
  }

  fact.hash = fact.type.hash();
  if (fact.range) fact.hash = hash_mix(fact.hash, fact.range->highest.hash());
  if (fact.elements) {
    for (const Dim& element : *fact.elements)
      fact.hash = hash_mix(fact.hash, element.hash() + (is_evidently_size(element) ? 1 : 0));
  }
  if (fact.reals) {
    for (const double real : *fact.reals) fact.hash = hash_mix(fact.hash, bits_of_real(real));
  }
  return FactPtr::make(std::move(fact));
}

FactPtr with_type(const FactPtr& fact, Type type) {
  return type == fact->type ? fact : share({std::move(type), fact->elements, fact->reals, fact->range});
}

const FactPtr& unknown_fact() {
  static const FactPtr unknown = share({});
  return unknown;
}

bool carries_contents(const Tensor& tensor) {
  const auto count = static_cast<std::size_t>(element_count(tensor.dims).value_or(0));
  const bool is_small =
      is_float(tensor.dtype)
          ? count <= max_carried_reals && tensor.dims.size() <= 1
          : count <= max_carried_elements && (is_integer(tensor.dtype) || tensor.dtype == DType::boolean);
  return is_small && has_raw_data_in_memory(tensor);
}

Fact fact_of(const Tensor& tensor) {
  // Of impossible dims, any may be the wrong one, or one too many.
  if (!element_count(tensor.dims)) return {.type = Type::tensor(tensor.dtype)};
  Fact fact{.type = Type::tensor(tensor.dtype, Dims(tensor.dims.begin(), tensor.dims.end()))};
  if (!carries_contents(tensor)) return fact;

  const auto count = static_cast<std::size_t>(element_count(tensor.dims).value_or(0));
  if (is_float(tensor.dtype)) {
    auto& reals = fact.reals.emplace(count);
    for (std::size_t i = 0; i < count; ++i) reals[i] = real_at(tensor.bytes, tensor.dtype, i);
    return fact;
  }
  Dims& elements = fact.elements.emplace(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t element = integer_at(tensor.bytes, tensor.dtype, i);
    if (element >= 0 || tensor.dtype != DType::uint64) elements[i] = element;
  }
  return fact;
}

}  // namespace graphlens
