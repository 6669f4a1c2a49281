#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "frontends/protobuf/cursor.h"
#include "frontends/protobuf/text_format.h"

/// libprotobuf and libonnx come with some 80 shared libraries, which take longer to load than a model takes
/// to check. Most binary models need none of them, so the code that does is a plugin, loaded at its first
/// use. Its sources are in the frontends' `plugin` folders, and it may call anything in the program.
namespace graphlens::proto {

/// The program's way into this folder's part of the plugin.
struct Plugin {
  const MessageType& (*message_type)(std::string_view source, std::string_view name);
  std::expected<std::string, ReadError> (*parse)(const MessageType& type, std::string_view text,
                                                 const VisitText& visit);
  Located (*one)(const Located& message, std::string_view field);
  std::vector<Located> (*all)(const Located& message, std::string_view field);
  /// Throws `WriteError`, with `advice` after the cause.
  std::string (*print)(const MessageType& type, std::string_view encoded, std::string_view advice);
  Cursor (*cursor_at)(const TextFile& file, TextPosition position, const MessageType& root,
                      const NodeFields& fields);
  /// Nothing unless the gzip stream is whole and holds `size` bytes.
  std::optional<std::string> (*gunzip)(std::string_view stream, std::uint64_t size);
};

const Plugin& plugin();

/// Loads the plugin, and gives the address of one of its `extern "C"` tables.
const void* plugin_table(const char* name);

}  // namespace graphlens::proto
