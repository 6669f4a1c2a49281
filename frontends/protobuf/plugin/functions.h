#pragma once

#include "frontends/protobuf/plugin.h"

/// What `Plugin` lists.
namespace graphlens::proto {

const MessageType& parse_message_type(std::string_view source, std::string_view name);
std::expected<std::string, ReadError> parse_textproto(const MessageType& type, std::string_view text,
                                                      const VisitText& visit);
std::string print_text(const MessageType& type, std::string_view encoded, std::string_view advice);
Cursor cursor_in_textproto(const TextFile& file, TextPosition position, const MessageType& root,
                           const NodeFields& fields);

}  // namespace graphlens::proto
