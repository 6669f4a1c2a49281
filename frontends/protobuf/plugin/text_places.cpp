#include "frontends/protobuf/plugin/text_places.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>

#include "frontends/protobuf/plugin/text_scanner.h"

namespace graphlens::proto {

TextPosition TextPlaces::position_of(std::uint32_t offset) {
  constexpr std::size_t near = 16;
  auto first = line_starts.begin() + static_cast<std::ptrdiff_t>(line_ - std::min(line_, near));
  auto last = line_starts.begin() + static_cast<std::ptrdiff_t>(std::min(line_ + near, line_starts.size()));
  if (*first > offset) first = line_starts.begin();
  if (*std::prev(last) <= offset) last = line_starts.end();
  line_ = static_cast<std::size_t>(std::upper_bound(first, last, offset) - line_starts.begin()) - 1;
  return {static_cast<std::uint32_t>(line_) + 1, offset - line_starts[line_] + 1};
}

Located TextPlaces::locate(std::uint32_t index) {
  const ValuePlace& place = values[index];
  Located located;
  located.whole.begin = position_of(place.whole_begin);
  located.value = {position_of(place.begin), position_of(place.end)};
  located.whole.end = place.whole_end == place.end ? located.value.end : position_of(place.whole_end);
  located.places_ = this;
  located.index_ = index;
  if (place.field == nullptr || place.field->cpp_type() != google::protobuf::FieldDescriptor::CPPTYPE_STRING)
    return located;
  std::string unescaped;
  located.text_ = TextScanner(text.substr(place.begin, place.end - place.begin)).take_string(unescaped);
  if (!unescaped.empty()) located.text_ = unescaped_.emplace_back(std::move(unescaped));
  return located;
}

Located TextPlaces::one(const Located& message, std::string_view field) {
  if (!message) return {};
  const auto& values = message.places_->values;
  for (std::uint32_t at = message.index_ + 1; at < values[message.index_].next; at = values[at].next) {
    if (values[at].field->name() == field) return message.places_->locate(at);
  }
  return {};
}

std::vector<Located> TextPlaces::all(const Located& message, std::string_view field) {
  std::vector<Located> elements;
  if (!message) return elements;
  const auto& values = message.places_->values;
  for (std::uint32_t at = message.index_ + 1; at < values[message.index_].next; at = values[at].next) {
    if (values[at].field->name() == field) elements.push_back(message.places_->locate(at));
  }
  return elements;
}

}  // namespace graphlens::proto
