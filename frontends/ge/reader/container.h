#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "core/io/frontend.h"

namespace graphlens::ge {

constexpr std::string_view om_magic = "IMOD";

/// Where a file has its graphs and its weights.
struct Container {
  std::string_view kind;
  ByteRange model;
  std::optional<ByteRange> weights;
  /// If further models follow, its subgraphs have their weights in those.
  bool has_more_models = false;
  std::string platform;
};

/// Of the first model in a file that starts with `om_magic`.
std::expected<Container, ReadError> open_om(const ByteSource& source);

}  // namespace graphlens::ge
