#pragma once

#include <string>
#include <string_view>

#include "core/ir/model.h"

namespace graphlens {

/// Also implemented by a `TextSyntax` whose format has fixes that reach across the model.
class ModelSpeller {
 public:
  virtual ~ModelSpeller() = default;

  /// The text of the whole model, which keeps of the `original` what still holds. Empty if the form cannot
  /// hold the model.
  [[nodiscard]] virtual std::string spell_model(const Model& model, std::string_view original) const = 0;
};

}  // namespace graphlens
