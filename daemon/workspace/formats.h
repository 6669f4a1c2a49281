#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/io/frontend.h"

namespace graphlens {

class TextSyntax;

/// The frontend that is surest that a file which starts so is its own. Null if all say no.
const Frontend* frontend_for_content(std::string_view head);
/// Null unless one format alone uses the path's extension.
const Frontend* frontend_for_extension(const std::string& path);

/// Null unless a file that starts so is a model that is edited as text.
const TextSyntax* syntax_for_content(std::string_view head);

/// By its name or its content.
bool is_model(const std::string& path);
/// The path itself, unless it is a folder that is one model.
std::string file_of_model(const std::string& path);

/// The models at any depth under a folder, sorted. Hidden folders and links to folders are not entered.
/// Throws `IoError` if the folder itself cannot be read.
std::vector<std::string> find_models(const std::string& folder, const Task& task);

}  // namespace graphlens
