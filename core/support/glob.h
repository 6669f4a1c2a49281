#pragma once

#include <fnmatch.h>

#include <string>

namespace graphlens {

/// A name may itself hold brackets or stars, so it always matches its own spelling.
inline bool matches_glob(const std::string& pattern, const std::string& text) {
  return pattern == text || ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace graphlens
