#include "frontends/ge/message_parts.h"

#include <cstring>

#include "frontends/protobuf/wire.h"

namespace graphlens::ge {

std::vector<std::int64_t> integers_in(std::string_view message, std::uint32_t number) {
  std::vector<std::int64_t> values;
  for (const proto::Field& field : proto::Fields(message)) {
    if (field.number() == number)
      proto::for_each_varint(field, [&](std::int64_t value) { values.push_back(value); });
  }
  return values;
}

std::vector<float> reals_in(std::string_view message, std::uint32_t number) {
  std::vector<float> values;
  for (const proto::Field& field : proto::Fields(message)) {
    if (field.number() != number) continue;
    for (std::size_t at = 0; at + sizeof(float) <= field.content.size(); at += sizeof(float))
      std::memcpy(&values.emplace_back(), field.content.data() + at, sizeof(float));
  }
  return values;
}

}  // namespace graphlens::ge
