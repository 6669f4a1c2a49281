#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/passes/pass.h"

/// The options of a pass that `takes_any_keys` are names in the model, which may hold colons themselves. So
/// only the pass can part them: it finds them as written, under the empty key. A backslash makes the next
/// character part of a name.
namespace graphlens {

/// Whether the model has the name.
using IsKnownName = std::function<bool(std::string_view)>;

/// Reads "A:B". Where the longest known name does not end, a colon does. Throws `OptionError`.
std::vector<std::string> listed_names(const PassOptions& options, const IsKnownName& is_known);

/// Reads "OLD=NEW:OLD=NEW". Throws `OptionError`.
std::vector<std::pair<std::string, std::string>> paired_names(const PassOptions& options,
                                                              const IsKnownName& is_known);

/// The parts between the separators that no backslash protects. Backslashes stay.
std::vector<std::string_view> split_unescaped(std::string_view text, char separator);

}  // namespace graphlens
