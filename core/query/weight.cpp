#include "core/query/weight.h"

#include "core/ops/dialect.h"
#include "core/support/bytes.h"

namespace graphlens {
namespace {

std::uint64_t stored_bytes(const Tensor* tensor) {
  if (tensor == nullptr) return 0;
  if (tensor->sparse != nullptr)
    return stored_bytes(tensor->sparse->values) + stored_bytes(tensor->sparse->indices);
  std::uint64_t bytes = raw_size(*tensor).value_or(0);
  for (const std::string_view text : tensor->strings) bytes += text.size();
  return bytes;
}

}  // namespace

std::optional<Weight> Weight::of(const Index& index, ValueId value) {
  const ValueEntry& entry = index[value];
  if (entry.initializer != nullptr) return Weight(value, entry.initializer, nullptr, 0);
  if (!entry.producer || !index.is_literal(entry.producer)) return std::nullopt;

  const auto attributes = index[entry.producer].attributes;
  for (const Attribute& attribute : attributes) {
    if (!attribute.tensors().empty()) return Weight(value, attribute.tensors().front(), nullptr, 0);
  }
  const Attribute* plain = index.model().dialect->plain_value_of(index[entry.producer]);
  if (plain == nullptr) return std::nullopt;
  return Weight(value, nullptr, plain,
                plain->integers().size() + plain->reals().size() + plain->strings().size());
}

Tensor Weight::tensor() const {
  if (stored_ != nullptr) return *stored_;
  Tensor tensor{.dims = {&length_, plain_->type.is_list ? 1U : 0U},
                .dtype = DType::string,
                .strings = plain_->strings()};
  if (plain_->type.kind == AttributeKind::integer) {
    tensor.dtype = DType::int64;
    tensor.bytes = bytes_of(plain_->integers());
  } else if (plain_->type.kind == AttributeKind::real) {
    tensor.dtype = DType::float32;
    tensor.bytes = bytes_of(plain_->reals());
  }
  return tensor;
}

std::uint64_t Weight::elements() const {
  return static_cast<std::uint64_t>(element_count(tensor().dims).value_or(0));
}

std::uint64_t Weight::bytes() const {
  const Tensor whole = tensor();
  return stored_bytes(&whole);
}

}  // namespace graphlens
