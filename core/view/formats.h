#pragma once

#include <string>

#include "core/view/picture.h"

// A picture as a file. Its texts must be UTF-8 without control characters; whatever else they hold stays
// text.
namespace graphlens::view {

std::string to_svg(const Picture& picture);
/// For Graphviz.
std::string to_dot(const Picture& picture);

}  // namespace graphlens::view
