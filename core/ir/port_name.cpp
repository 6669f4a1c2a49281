#include "core/ir/port_name.h"

#include <fmt/format.h>

#include <charconv>

namespace graphlens {

PortName split_port(std::string_view text) {
  const std::size_t colon = text.find_last_not_of("0123456789");
  if (colon == std::string_view::npos || text[colon] != ':') return {text};
  std::uint32_t port = 0;
  if (std::from_chars(text.data() + colon + 1, text.data() + text.size(), port).ec != std::errc())
    return {text};
  return {text.substr(0, colon), port, true};
}

std::string output_name(std::string_view node, std::size_t port) {
  return port == 0 && !split_port(node).has_number ? std::string(node) : fmt::format("{}:{}", node, port);
}

Name output_name(Store& store, Name node, std::size_t port) {
  return port == 0 && !split_port(node.text()).has_number ? node
                                                          : store.intern(output_name(node.text(), port));
}

}  // namespace graphlens
