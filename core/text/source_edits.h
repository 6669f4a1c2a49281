#pragma once

#include <functional>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/text/syntax.h"

namespace graphlens {

/// A text model, and what was made of it.
struct Source {
  const Analysis& analysis;
  const TextFile& file;
  const TextSyntax& syntax;
};

/// The edit as changes to the text, which do not overlap and leave the rest of it, comments too, as it is.
/// None if it cannot be written there. `edited` gives the model with the edit made, or null; it is called
/// only if the edit itself does not say what to write.
std::vector<Replacement> replacements_for(const Source& source, const Edit& edit,
                                          const std::function<ModelPtr()>& edited);

}  // namespace graphlens
