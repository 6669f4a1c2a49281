#pragma once

#include <ranges>
#include <span>

#include "core/io/frontend.h"
#include "core/passes/backend.h"

namespace graphlens {

/// How the models of one format are read, and how they are changed and written.
struct Format {
  const Frontend* frontend;
  const Backend* backend;
};

/// Every format. The first call also registers the passes and ops that targets add to them.
std::span<const Format> formats();

inline auto frontends() { return formats() | std::views::transform(&Format::frontend); }
inline auto backends() { return formats() | std::views::transform(&Format::backend); }

}  // namespace graphlens
