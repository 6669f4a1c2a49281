#include "core/diff/side.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "core/index/interface.h"
#include "core/io/weights.h"
#include "core/ir/attribute_key.h"
#include "core/support/hash.h"

namespace graphlens::diff {
namespace {

bool is_small_in_memory(const Tensor& tensor) {
  return tensor.place == DataPlace::memory && tensor.bytes.size() <= largest_small_tensor;
}

void collect_unread(const Tensor& tensor, std::vector<const Tensor*>& unread) {
  if (tensor.sparse == nullptr) {
    if (!is_small_in_memory(tensor) && tensor.place != DataPlace::absent) unread.push_back(&tensor);
    return;
  }
  for (const Tensor* part : {tensor.sparse->values, tensor.sparse->indices}) {
    if (part != nullptr) collect_unread(*part, unread);
  }
}

std::vector<const Tensor*> unread_tensors(const Index& index) {
  std::vector<const Tensor*> unread;
  for (const GraphId graph : index.graphs()) {
    for (const Tensor* tensor : index[graph].graph->initializers) collect_unread(*tensor, unread);
  }
  for (const NodeId node : index.nodes()) {
    for (const Attribute& attribute : index[node].attributes) {
      for (const Tensor* tensor : attribute.tensors()) collect_unread(*tensor, unread);
    }
  }
  return unread;
}

std::uint64_t stream_digest(const Model& model, const Tensor& tensor, const Task& task) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(state.get());
  stream_weights(model, tensor, [&](std::string_view piece) {
    task.throw_if_cancelled();
    XXH3_64bits_update(state.get(), piece.data(), piece.size());
  });
  return XXH3_64bits_digest(state.get());
}

/// Calls `replace` with each symbol in the type, at any depth.
void substitute(Type& type, const std::function<Dim(std::string_view)>& replace) {
  if (type.shape) {
    for (Dim& dim : *type.shape) dim = dim.substitute(replace);
  }
  if (!type.element) return;
  Type element = *type.element;
  substitute(element, replace);
  type.element = std::make_shared<const Type>(std::move(element));
}

}  // namespace

Side::Side(const Analysis& analysis) : analysis_(&analysis) {
  for (const ValueId input : inputs_of(index(), main_graph)) {
    Type type = analysis.type(input);
    substitute(type, [&](std::string_view symbol) {
      input_symbols_.emplace_back(symbol);
      return Dim::symbol(symbol);
    });
  }
  std::ranges::sort(input_symbols_);
}

std::string Side::read_weights(const Task& task) {
  std::string problem;
  const std::vector<const Tensor*> unread = unread_tensors(index());
  for (std::size_t i = 0; i < unread.size(); ++i) {
    task.checkpoint(static_cast<double>(i) / static_cast<double>(unread.size()));
    try {
      streamed_.emplace(unread[i], stream_digest(analysis_->model(), *unread[i], task));
    } catch (const FileChanged&) {
      throw;
    } catch (const IoError& error) {
      if (problem.empty()) problem = error.what();
    }
  }
  return problem;
}

std::optional<std::uint64_t> Side::digest(const Tensor& tensor) const {
  if (const SparseData* sparse = tensor.sparse) {
    const auto values = sparse->values != nullptr ? digest(*sparse->values) : 0;
    const auto indices = sparse->indices != nullptr ? digest(*sparse->indices) : 0;
    return values && indices ? std::optional(hash_mix(*values, *indices)) : std::nullopt;
  }
  if (!is_small_in_memory(tensor)) {
    const auto found = streamed_.find(&tensor);
    return found != streamed_.end() ? std::optional(found->second) : std::nullopt;
  }
  std::uint64_t hash = XXH3_64bits(tensor.bytes.data(), tensor.bytes.size());
  for (const std::string_view text : tensor.strings) hash = hash_mix(hash, hash_bytes(text));
  return hash;
}

bool Side::has_digest(const Tensor& tensor) const {
  return (tensor.sparse == nullptr && is_small_in_memory(tensor)) || digest(tensor);
}

std::uint64_t Side::attribute_hash(const Attribute& attribute) {
  std::uint64_t hash = hash_mix(static_cast<std::uint64_t>(attribute.type.kind), attribute.graphs().size());
  hash = hash_mix(hash, attribute.type.is_list ? 1 : 0);
  if (!attribute.reference.empty()) return hash_mix(hash, hash_bytes(attribute.reference.text()));
  for (const std::int64_t integer : attribute.integers()) {
    hash = hash_mix(hash, static_cast<std::uint64_t>(integer));
  }
  for (const float real : attribute.reals()) hash = hash_mix(hash, std::bit_cast<std::uint32_t>(real));
  for (const std::string_view text : attribute.strings()) hash = hash_mix(hash, hash_bytes(text));
  for (const Tensor* tensor : attribute.tensors()) hash = hash_mix(hash, type_hash(*tensor));
  for (const DeclaredType& type : attribute.types()) {
    hash = hash_mix(hash, hash_bytes(format_as(type_of(type))));
  }
  if (attribute.type.kind >= AttributeKind::function) {
    std::string key;
    append_key(key, attribute);
    hash = hash_mix(hash, hash_bytes(key));
  }
  return hash;
}

Type Side::without_inner_symbols(Type type) const {
  substitute(type, [&](std::string_view symbol) {
    return std::ranges::binary_search(input_symbols_, symbol, std::less<>()) ? Dim::symbol(symbol) : Dim();
  });
  return type;
}

std::vector<ValueId> Side::weights_of(GraphId graph) const {
  const GraphEntry& entry = index()[graph];
  std::unordered_map<const Tensor*, ValueId> defaults;
  for (const ValueId input : entry.inputs) {
    if (index()[input].initializer != nullptr) defaults.emplace(index()[input].initializer, input);
  }
  std::vector<ValueId> weights;
  weights.reserve(entry.graph->initializers.size());
  std::size_t next = entry.inputs.size();
  for (const Tensor* tensor : entry.graph->initializers) {
    const auto as_default = defaults.extract(tensor);
    weights.push_back(as_default ? as_default.mapped() : entry.values[next++]);
  }
  return weights;
}

std::uint64_t type_hash(const Tensor& tensor) {
  std::uint64_t hash = hash_mix(static_cast<std::uint64_t>(tensor.dtype), tensor.sparse != nullptr ? 1 : 0);
  for (const std::int64_t dim : tensor.dims) hash = hash_mix(hash, static_cast<std::uint64_t>(dim));
  return hash;
}

bool same_op(const Node& a, const Node& b) {
  return same_name(a.op, b.op) && same_name(a.domain, b.domain) &&
         same_name(a.details->overload, b.details->overload);
}

bool Sides::differ(const Tensor& old_tensor, const Tensor& new_tensor) const {
  // A shared record says nothing of data that lies in a file.
  if (&old_tensor == &new_tensor && old_tensor.sparse == nullptr && is_small_in_memory(old_tensor))
    return false;
  if (type_hash(old_tensor) != type_hash(new_tensor)) return true;
  const auto old_digest = before.digest(old_tensor);
  const auto new_digest = after.digest(new_tensor);
  return old_digest && new_digest && old_digest != new_digest;
}

bool Sides::differ(const Attribute& old_attribute, const Attribute& new_attribute) const {
  if (&old_attribute != &new_attribute &&
      Side::attribute_hash(old_attribute) != Side::attribute_hash(new_attribute)) {
    return true;
  }
  return !std::ranges::equal(old_attribute.tensors(), new_attribute.tensors(),
                             [&](const Tensor* a, const Tensor* b) { return !differ(*a, *b); });
}

bool Sides::differ(const Type& old_type, const Type& new_type) const {
  if (&old_type == &new_type || old_type == new_type) return false;
  if (old_type.kind != new_type.kind || old_type.dtype != new_type.dtype ||
      !same_name(old_type.layout, new_type.layout) ||
      old_type.shape.has_value() != new_type.shape.has_value() || shapes_conflict(old_type, new_type)) {
    return true;
  }
  return format_as(before.without_inner_symbols(old_type)) !=
         format_as(after.without_inner_symbols(new_type));
}

}  // namespace graphlens::diff
