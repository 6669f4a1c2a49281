#include "core/analysis/memo.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/support/hash.h"

namespace graphlens {
namespace {

std::size_t table_size(std::size_t node_count) {
  return std::bit_ceil(std::clamp<std::size_t>(node_count, 64, 4096));
}

/// Other data does not count: a rule is given no model, and so cannot read it.
bool same_tensor(const Tensor* a, const Tensor* b) {
  return a->dtype == b->dtype && a->place == b->place && a->repeats_last == b->repeats_last &&
         std::ranges::equal(a->dims, b->dims) && a->bytes == b->bytes && a->flaw == b->flaw;
}

std::uint64_t hash_of_tensor(const Tensor& tensor, std::string_view bytes) {
  std::uint64_t hash = hash_mix(std::to_underlying(tensor.dtype), bytes.empty() ? 0 : hash_bytes(bytes));
  for (const std::int64_t dim : tensor.dims) hash = hash_mix(hash, static_cast<std::uint64_t>(dim));
  return hash;
}

bool is_comparable(const Attribute& attribute) {
  using enum AttributeKind;
  const AttributeKind kind = attribute.type.kind;
  if (kind == function)
    return std::ranges::all_of(attribute.groups(),
                               [](const AttributeGroup& named) { return named.attributes.empty(); });
  if (kind == tensor) {
    return std::ranges::all_of(attribute.tensors(), [](const Tensor* held) {
      return held->sparse == nullptr && held->strings.empty();
    });
  }
  return kind <= string || (kind >= boolean && kind <= bytes);
}

bool same_attribute(const Attribute& a, const Attribute& b) {
  return a.name == b.name && a.type == b.type && a.reference == b.reference && a.flaw == b.flaw &&
         std::ranges::equal(a.integers(), b.integers()) && std::ranges::equal(a.reals(), b.reals()) &&
         std::ranges::equal(a.strings(), b.strings()) &&
         std::ranges::equal(a.tensors(), b.tensors(), same_tensor) &&
         std::ranges::equal(a.types(), b.types(), same_shape) &&
         std::ranges::equal(a.groups(), b.groups(), {}, &AttributeGroup::name, &AttributeGroup::name);
}

std::string_view carried_bytes(const Tensor& tensor) {
  return carries_contents(tensor) ? tensor.bytes : std::string_view();
}

}  // namespace

Memo::Memo(std::size_t node_count)
    : last_seen_(table_size(node_count)),
      entries_(table_size(node_count)),
      tensors_(table_size(node_count)) {}

std::uint64_t Memo::hash_of(const Key& key) {
  std::uint64_t hash = hash_mix(std::bit_cast<std::uintptr_t>(key.op), key.outputs.size());
  for (const FactPtr& input : key.inputs) hash = hash_mix(hash, input ? input->hash : 0);
  for (const Attribute& attribute : key.attributes) {
    if (!is_comparable(attribute)) return 0;
    hash = hash_mix(hash, attribute.name.id());
    for (const AttributeGroup& named : attribute.groups()) hash = hash_mix(hash, named.name.id());
    // A pass may have made a large one, and the start tells most apart.
    constexpr std::size_t hashed_bytes = 1024;
    for (const Tensor* tensor : attribute.tensors())
      hash = hash_mix(hash, hash_of_tensor(*tensor, tensor->bytes.substr(0, hashed_bytes)));
    for (const DeclaredType& shape : attribute.types()) {
      for (const DeclaredDim& dim : shape.dims)
        hash = hash_mix(hash, static_cast<std::uint64_t>(dim.size.value_or(-1)));
    }
    for (const std::int64_t value : attribute.integers())
      hash = hash_mix(hash, static_cast<std::uint64_t>(value));
    for (const float value : attribute.reals()) hash = hash_mix(hash, std::bit_cast<std::uint32_t>(value));
    for (const std::string_view value : attribute.strings()) hash = hash_mix(hash, hash_bytes(value));
  }
  return hash;
}

const Memo::Result* Memo::find(const Key& key, std::uint64_t hash) const {
  const std::size_t slot = hash & (entries_.size() - 1);
  const Entry& entry = entries_[slot];
  const bool matches = hash != 0 && last_seen_[slot] == hash && entry.hash == hash && entry.op == key.op &&
                       std::ranges::equal(entry.inputs, key.inputs, same) &&
                       std::ranges::equal(entry.attributes, key.attributes, same_attribute) &&
                       std::ranges::equal(entry.output_names, key.outputs, {}, &Name::empty, &Name::empty);
  return matches ? &entry.result : nullptr;
}

void Memo::remember(const Key& key, std::uint64_t hash, const Result& result) {
  const std::size_t slot = hash & (entries_.size() - 1);
  if (hash == 0 || std::exchange(last_seen_[slot], hash) != hash) return;
  Entry& entry = entries_[slot];
  entry.hash = hash;
  entry.op = key.op;
  entry.output_names = key.outputs;
  entry.attributes.assign_range(key.attributes);
  entry.inputs.assign_range(key.inputs);
  entry.result = result;
}

FactPtr Memo::fact_of(const Tensor& tensor) {
  const std::string_view bytes = carried_bytes(tensor);
  const std::uint64_t hash = hash_of_tensor(tensor, bytes);

  TensorEntry& entry = tensors_[hash & (tensors_.size() - 1)];
  const Tensor* known = entry.tensor;
  if (known == nullptr || entry.hash != hash || known->dtype != tensor.dtype ||
      !std::ranges::equal(known->dims, tensor.dims) || carried_bytes(*known) != bytes ||
      (bytes.empty() && carries_contents(*known) != carries_contents(tensor))) {
    entry = {hash, &tensor, share(graphlens::fact_of(tensor))};
  }
  return entry.fact;
}

}  // namespace graphlens
