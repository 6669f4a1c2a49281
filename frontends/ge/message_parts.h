#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "frontends/protobuf/lookup.h"
#include "frontends/protobuf/message.h"

namespace graphlens::ge {

// The values of a repeated field, packed or not.
std::vector<std::int64_t> integers_in(std::string_view message, std::uint32_t number);
std::vector<float> reals_in(std::string_view message, std::uint32_t number);

}  // namespace graphlens::ge
