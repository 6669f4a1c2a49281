#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/text/model_text.h"
#include "core/text/syntax.h"

namespace graphlens {

/// Of values. With this many, there may be more.
constexpr std::size_t most_suggestions = 1000;

struct Suggestion {
  std::string label;
  /// What takes the place of `Cursor::typed`.
  std::string text;
  std::string detail;
  /// Of an op.
  const OpSchema* schema = nullptr;
};

/// What a model offers at the cursor, best first. The model may be that of an earlier text, if the present
/// one cannot be read; without any, only the format's ops and attributes are known.
std::vector<Suggestion> suggest(const TextSyntax& syntax, const Cursor& cursor, const Analysis* analysis,
                                const ModelText* text);

}  // namespace graphlens
