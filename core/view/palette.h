#pragma once

#include <string>
#include <string_view>

#include "core/view/picture.h"

// What the pictures in files have in common. The web app has the same colours in its style sheet.
namespace graphlens::view {

struct Look {
  std::string_view fill;
  std::string_view border;
  std::string_view title;
  bool is_dashed = false;
  bool is_bold = false;
};

constexpr std::string_view muted_colour = "#636c7b";

Look look_of(const Box& box);
Look look_of(const Picture& picture, const Edge& edge);

/// "2 errors, 1 added"; empty if there is nothing to say.
std::string status_text(const Box& box);
/// "W 64×3×7×7"
std::string text_of(const Label& label);

}  // namespace graphlens::view
