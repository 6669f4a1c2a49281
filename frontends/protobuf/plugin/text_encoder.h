#pragma once

#include <string>

#include "core/support/limits.h"
#include "frontends/protobuf/plugin/text_places.h"

namespace graphlens::proto {

/// A graph, a node and an attribute for each subgraph, and room for the types in the innermost.
constexpr int message_nesting = (static_cast<int>(limits::nesting) * 3) + 16;

/// Turns `places.text` into the bytes that protobuf would serialise it to, and fills in the places. It builds
/// no messages, and so is several times faster than protobuf's parser. Throws `TextMistake`.
std::string encode_text(const MessageType& type, TextPlaces& places);

}  // namespace graphlens::proto
