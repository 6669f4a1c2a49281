#include "core/passes/pass.h"

#include <fmt/format.h>

namespace graphlens {

std::string_view PassOptions::text(std::string_view name) const {
  const auto found = values.find(name);
  if (found == values.end())
    throw OptionError(fmt::format("the option '{0}' is needed; add ':{0}=VALUE' to the pass", name));
  return found->second;
}

std::int64_t PassOptions::integer(std::string_view name) const { return std::stoll(std::string(text(name))); }

}  // namespace graphlens
