#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/ir/model.h"

namespace graphlens::tensorflow {

/// How a file holds a tensor's elements.
struct StoredForm {
  /// As `tensor_content`, and not as a list of values.
  bool is_content = true;
  /// Of the list, before its last value is repeated. Nothing for a long list of varints, which is not read.
  std::optional<std::size_t> list_length;
};

/// A tensor that a pass made counts as content.
StoredForm stored_form(const Model& model, const Tensor& tensor);

/// The field of a TensorProto that lists values of this dtype.
std::uint32_t list_field_for(DType dtype);

}  // namespace graphlens::tensorflow
