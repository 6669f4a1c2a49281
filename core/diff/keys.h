#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace graphlens::diff {

template <class Item>
using Keyed = std::vector<std::pair<std::uint64_t, Item>>;

/// Joins two lists by key, and calls `visit(old item, new item, is_unique)`. Items that share a key are
/// paired in their order.
template <class Item, class Visit>
void for_each_equal_key(Keyed<Item> before, Keyed<Item> after, Visit visit) {
  if (before.empty() || after.empty()) return;
  std::ranges::sort(before);
  std::ranges::sort(after);
  const auto is_unique = [](const Keyed<Item>& items, std::size_t i) {
    return (i == 0 || items[i - 1].first != items[i].first) &&
           (i + 1 == items.size() || items[i + 1].first != items[i].first);
  };
  for (std::size_t i = 0, j = 0; i < before.size() && j < after.size();) {
    if (before[i].first < after[j].first) {
      ++i;
    } else if (after[j].first < before[i].first) {
      ++j;
    } else {
      visit(before[i].second, after[j].second, is_unique(before, i) && is_unique(after, j));
      ++i;
      ++j;
    }
  }
}

}  // namespace graphlens::diff
