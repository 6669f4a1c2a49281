#include "core/view/heat.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace graphlens::view {

double Heat::combined(double a, double b) const { return measure == Measure::error ? std::max(a, b) : a + b; }

std::string Heat::amount_text(double amount) const {
  if (measure == Measure::error) return fmt::format("{:.2g}", amount);
  constexpr std::array binary{" B", " KiB", " MiB", " GiB", " TiB"};
  constexpr std::array decimal{"", " K", " M", " G", " T"};
  const bool is_bytes = measure == Measure::weight_bytes;
  const double step = is_bytes ? 1024 : 1000;
  std::size_t power = 0;
  for (; amount >= step && power + 1 < binary.size(); ++power) amount /= step;
  return fmt::format("{:.{}f}{}", amount, power > 0 && amount < 100 ? 1 : 0,
                     (is_bytes ? binary : decimal).at(power));
}

std::string Heat::text(double amount) const {
  if (measure == Measure::error) return "error " + amount_text(amount);
  const double percent = 100 * share_of(amount);
  return fmt::format("{} · {}%", amount_text(amount), percent < 1 ? "<1" : fmt::format("{:.0f}", percent));
}

}  // namespace graphlens::view
