#include "core/ops/kinds.h"

#include <algorithm>
#include <ranges>

namespace graphlens::ops {

bool is_among(std::string_view name, std::string_view names) {
  return names.contains(name) && std::ranges::any_of(std::views::split(names, ' '), [&](const auto& word) {
           return std::string_view(word) == name;
         });
}

Rule find_rule(std::initializer_list<std::span<const Binding>> tables, std::string_view op,
               std::int64_t version) {
  for (const Binding& binding : std::views::join(tables)) {
    if (version >= binding.since_version && is_among(op, binding.ops)) return binding.rule;
  }
  return nullptr;
}

}  // namespace graphlens::ops
