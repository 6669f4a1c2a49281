#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/ir/store.h"

/// Where values have no names of their own, output 0 of the node `a` is `a`, and output 1 is `a:1`.
namespace graphlens {

struct PortName {
  std::string_view node;
  std::uint32_t port = 0;
  /// False for `a`, true for `a:0`.
  bool has_number = false;
};

/// At the last colon, if only a number follows it.
PortName split_port(std::string_view text);

/// A node whose own name ends as a port does keeps its `:0`, so that `split_port` always undoes this.
std::string output_name(std::string_view node, std::size_t port);
Name output_name(Store& store, Name node, std::size_t port);

}  // namespace graphlens
