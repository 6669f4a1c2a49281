#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/protobuf/text_format.h"

namespace google::protobuf {
class FieldDescriptor;
}

namespace graphlens::proto {

/// Where a value stands in a text, by offsets. The places of a message's values follow its own.
struct ValuePlace {
  const google::protobuf::FieldDescriptor* field = nullptr;
  std::uint32_t whole_begin = 0;
  std::uint32_t whole_end = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  /// The index of the first place that does not lie within this one.
  std::uint32_t next = 0;
};

/// The places of a text's values, which `Located` reads. The numbers of repeated fields have none.
class TextPlaces {
 public:
  std::string_view text;
  std::vector<std::uint32_t> line_starts{0};
  /// The first is the whole text.
  std::deque<ValuePlace> values;

  Located locate(std::uint32_t index);
  static Located one(const Located& message, std::string_view field);
  static std::vector<Located> all(const Located& message, std::string_view field);

 private:
  TextPosition position_of(std::uint32_t offset);

  /// Where the last search ended. The next mostly ends close by.
  std::size_t line_ = 0;
  std::deque<std::string> unescaped_;
};

}  // namespace graphlens::proto
