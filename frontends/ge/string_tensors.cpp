#include "frontends/ge/string_tensors.h"

#include <cstring>

namespace graphlens::ge {
namespace {

struct StringHead {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

}  // namespace

std::optional<std::vector<std::string_view>> unpack_strings(std::string_view data, std::uint64_t count) {
  if (count > data.size() / sizeof(StringHead)) return std::nullopt;
  std::vector<std::string_view> strings;
  std::uint64_t end = count * sizeof(StringHead);
  for (std::size_t position = 0; position < count; ++position) {
    StringHead head;
    std::memcpy(&head, data.data() + (position * sizeof head), sizeof head);
    if (head.offset < end || head.offset > data.size() || head.length > data.size() - head.offset)
      return std::nullopt;
    strings.push_back(data.substr(head.offset, head.length));
    end = head.offset + head.length;
  }
  return strings;
}

std::string pack_strings(std::span<const std::string_view> strings) {
  std::string data(strings.size() * sizeof(StringHead), '\0');
  for (std::size_t position = 0; position < strings.size(); ++position) {
    const StringHead head{data.size(), strings[position].size()};
    std::memcpy(data.data() + (position * sizeof head), &head, sizeof head);
    data.append(strings[position]).push_back('\0');
  }
  return data;
}

}  // namespace graphlens::ge
