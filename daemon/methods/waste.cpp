#include "daemon/methods/waste.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace graphlens {
namespace {

struct WasteKind {
  Code code;
  std::string_view one;
  std::string_view many;
  std::string_view pass = "eliminate-dead";
};

// In the order in which their passes should run.
constexpr auto waste_kinds = std::to_array<WasteKind>({
    {Code::constant_node, "node that computes a constant", "nodes that compute constants", "fold-constants"},
    {Code::dead_node, "dead node", "dead nodes"},
    {Code::unused_initializer, "unused initializer", "unused initializers"},
    {Code::unused_function, "unused function", "unused functions"},
    {Code::unused_opset, "unused opset", "unused opsets"},
});

/// A few dead nodes often mean a miswired one, and are worth reading.
constexpr std::size_t most_warnings_in_full = 3;

}  // namespace

Waste sum_up_waste(std::span<const Diagnostic> diagnostics) {
  Waste waste;
  std::vector<std::string> parts;
  for (const WasteKind& kind : waste_kinds) {
    std::size_t count = 0;
    Severity worst = Severity::info;
    for (const Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.code != kind.code) continue;
      ++count;
      worst = std::min(worst, diagnostic.severity);
    }
    if (worst == Severity::error || count <= (worst == Severity::warning ? most_warnings_in_full : 0))
      continue;
    waste.codes.push_back(kind.code);
    parts.push_back(fmt::format("{} {}", fmt::group_digits(count), count == 1 ? kind.one : kind.many));
    if (!std::ranges::contains(waste.passes, kind.pass)) waste.passes.push_back(kind.pass);
  }
  if (parts.empty()) return waste;
  waste.summary = fmt::format("{}{}{}", fmt::join(parts | std::views::take(parts.size() - 1), ", "),
                              parts.size() > 1 ? " and " : "", parts.back());
  return waste;
}

}  // namespace graphlens
