#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/ir/model.h"

namespace graphlens::ge {

struct ParsedText;

/// An entry of a graph's list of inputs that names no node.
struct LostInput {
  Name graph;
  Name node;
};

/// What the reader knows of a file beyond its model: the `frontend_data` of a model that was read.
struct FileFacts {
  /// The partition of an .om file.
  std::optional<ByteRange> weights;
  /// See `partial_attributes_key`.
  bool has_partial_attributes = false;
  std::vector<LostInput> lost_inputs;
  /// In the order of the file's list.
  std::vector<Name> graph_names;
  /// Of a text file, for its next revision.
  std::shared_ptr<const ParsedText> text;
};

/// Marks a model that stems from a ge_onnx dump, which leaves out strings, dtypes and empty lists. It is an
/// attribute of the model, so that it is still known once the model has been saved in another form.
constexpr std::string_view partial_attributes_key = "_graphlens_partial_attributes";

inline const FileFacts& facts_of(const Model& model) {
  static const FileFacts none;
  return model.frontend_data ? *static_cast<const FileFacts*>(model.frontend_data.get()) : none;
}

}  // namespace graphlens::ge
