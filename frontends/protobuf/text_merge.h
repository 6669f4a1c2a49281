#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/writer.h"
#include "frontends/protobuf/text_parts.h"

namespace graphlens::proto {

/// What merging needs to know of a form of text.
struct TextGrammar {
  SplitText split;
  /// Parses a text and prints it, so that two texts of one meaning become equal. Nothing if it does not
  /// parse.
  std::function<std::optional<std::string>(std::string_view)> reprint;
};

struct RewrittenText {
  std::string text;
  /// For `WriteResult::notes`.
  std::vector<std::string> notes;
};

/// The `original` text, with only the changes that make it mean what `printed` does. Comments, spellings and
/// layout stay. With no original of that grammar, it is `printed`.
///
/// It is a three-way merge: what differs between the original's reprint and `printed` is the change, and the
/// rest is how the user writes. The result is parsed again, to be sure of its meaning.
RewrittenText keep_unchanged_text(std::string_view original, std::string printed, const TextGrammar& grammar,
                                  const Task& task);

/// The file that the model was read from; empty unless that is a text.
std::string text_of_original(const Model& model, const WriteRequest& request);

}  // namespace graphlens::proto
