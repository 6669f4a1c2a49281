#include "core/analysis/batch_axis.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/analysis/size_report.h"
#include "core/analysis/sizes.h"
#include "core/support/parsing.h"

namespace graphlens {

bool names_batch(std::string_view size) {
  const std::string name = lower_case(size);
  return name.contains("batch") || name == "n" || name == "b" || name == "bs";
}

bool is_batch(std::string_view size, std::size_t axis) {
  constexpr auto sequences =
      std::to_array<std::string_view>({"seq", "len", "time", "step", "frame", "token", "height", "width"});
  const std::string name = lower_case(size);
  const bool names_sequence = name == "t" || std::ranges::any_of(sequences, [&](std::string_view word) {
                                return name.contains(word);
                              });
  return names_batch(size) || (axis == 0 && !names_sequence);
}

std::optional<std::int64_t> traced_size(const Analysis& analysis, std::size_t symbol) {
  const Sizes& sizes = analysis.sizes();
  const SizeSet& allowed = sizes.always().solver->sizes_of(symbol);
  if (allowed.next(1) == allowed.largest()) return allowed.largest();
  for (const SizeCondition& mixing : mixed_rows(analysis)) {
    if (mixing.symbols.front() != symbol) continue;
    const auto source = std::ranges::find(sizes.mixed_rows(), mixing.node, &NodeRequirement::node);
    return source->requirement.condition.front().right.number();
  }
  return std::nullopt;
}

}  // namespace graphlens
