#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "core/analysis/analysis.h"

namespace graphlens {

/// What a message shows of the model.
struct Excerpt {
  /// The entity's line of the text view, without indentation: valid UTF-8 with no control characters.
  /// A very long one is cut down around the entity, with "..." for what is left out.
  std::string text;
  /// The bytes of `text` to underline.
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Takes time independent of the model's size.
Excerpt excerpt(const Analysis& analysis, const Anchor& anchor);

/// Where the entity stands in the user's own file; nothing unless that is text and the place is known.
std::optional<TextRange> source_range(const Index& index, const Anchor& anchor);

}  // namespace graphlens
