#pragma once

#include <span>
#include <string_view>

namespace graphlens {

/// The items as they lie in memory.
template <class Item>
std::string_view bytes_of(std::span<const Item> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

}  // namespace graphlens
