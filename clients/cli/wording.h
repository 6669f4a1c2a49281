#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/json.h"

namespace graphlens::cli {

/// A field that holds a string; empty if it is absent or null.
std::string_view text_of(const Json& object, std::string_view field);
/// A field that holds an array; an empty one if it is absent or null.
const Json& items_of(const Json& object, std::string_view field);

/// "float32[batch, 3]", from an object with "dtype" and "shape", or "type".
std::string type_text(const Json& value);
/// "Add 'sum'", or "Add at main#3" if the field that holds its name is null.
std::string node_text(const Json& node, std::string_view name_field = "node");
/// "batch=1,height=8", as --dim takes it.
std::string dims_text(const Json& sizes);
/// "net.py:31, in encoder.layer.0", from a "source".
std::string source_text(const Json& source);
/// "1,234,567"
std::string grouped(std::uint64_t number);
/// "1 node", "1,200 nodes"
std::string counted(std::uint64_t count, std::string_view noun);
/// "512 B", "1.2 GB"
std::string size_text(std::uint64_t bytes);
/// Relative to the working folder, if it lies under it.
std::string shown_path(std::string_view path);
/// Has `shown_path` give `name` for `path`, as for the copy of a pipe. Not thread-safe.
void show_path_as(std::string path, std::string name);

}  // namespace graphlens::cli
