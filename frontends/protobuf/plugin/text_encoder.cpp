#include "frontends/protobuf/plugin/text_encoder.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <span>

#include "frontends/protobuf/plugin/text_scanner.h"
#include "frontends/protobuf/wire.h"

namespace graphlens::proto {
namespace {

using google::protobuf::FieldDescriptor;

WireType wire_type_of(const FieldDescriptor& field) {
  switch (field.type()) {
    case FieldDescriptor::TYPE_DOUBLE:
    case FieldDescriptor::TYPE_FIXED64:
    case FieldDescriptor::TYPE_SFIXED64: return WireType::fixed64;
    case FieldDescriptor::TYPE_FLOAT:
    case FieldDescriptor::TYPE_FIXED32:
    case FieldDescriptor::TYPE_SFIXED32: return WireType::fixed32;
    default: return WireType::varint;
  }
}

class TextEncoder {
 public:
  explicit TextEncoder(TextPlaces& places) : places_(places.values), in_(places.text, &places.line_starts) {}

  std::string encode(const MessageType& type) && {
    places_.emplace_back();
    add_fields(&type, '\0');
    places_.front() = {.whole_end = in_.offset(), .end = in_.offset(), .next = place_count()};
    return std::move(bytes_);
  }

 private:
  /// Values of one field that follow each other. Those of a packed field have no tags yet.
  struct Run {
    const FieldDescriptor* field;
    std::size_t begin;
    std::size_t end;
  };

  /// A bit for each field of a message, and then for each `oneof`.
  using Given = std::bitset<128>;

  [[nodiscard]] std::uint32_t place_count() const { return static_cast<std::uint32_t>(places_.size()); }

  /// A null type stands for a message that is to be skipped.
  void add_fields(const MessageType* type, char closer) {
    if (depth_++ > message_nesting) throw TextMistake();
    const std::size_t first_run = runs_.size();
    Given given;
    while (closer == '\0' ? !in_.at_end() : !in_.accept(closer)) {
      if (type != nullptr && in_.accept('[')) {
        add_any(*type);
      } else {
        add_field(type, first_run, given);
      }
    }
    put_in_order(std::span(runs_).subspan(first_run));
    runs_.resize(first_run);
    --depth_;
  }

  void add_field(const MessageType* type, std::size_t first_run, Given& given) {
    const std::uint32_t name_begin = in_.offset();
    const std::string_view name = in_.take_word();
    const FieldDescriptor* field = type != nullptr ? type->FindFieldByName(name) : nullptr;
    if (field == nullptr && type != nullptr && !type->IsReservedName(name)) throw TextMistake();
    const bool has_colon = in_.accept(':');
    if (field == nullptr) {
      skip_value();
      std::ignore = in_.accept(';') || in_.accept(',');
      return;
    }
    if (!has_colon && field->message_type() == nullptr) throw TextMistake();

    const std::size_t begin = bytes_.size();
    const std::uint32_t first_place = place_count();
    if (!field->is_repeated() || !in_.accept('[')) {
      add_value(*field);
    } else if (!in_.accept(']')) {
      add_value(*field);
      while (in_.accept(',')) add_value(*field);
      in_.expect(']');
    }
    std::ignore = in_.accept(';') || in_.accept(',');
    if (first_place < place_count() && places_[first_place].next == place_count()) {
      places_[first_place].whole_begin = name_begin;
      places_[first_place].whole_end = in_.last_end();
    }
    if (!field->is_repeated()) note_given(*field, given, bytes_.size() > begin);
    if (bytes_.size() == begin) return;
    if (runs_.size() == first_run || runs_.back().field != field) runs_.push_back({field, begin, begin});
    runs_.back().end = bytes_.size();
  }

  static void note_given(const FieldDescriptor& field, Given& given, bool is_present) {
    const auto* choice = field.real_containing_oneof();
    const int bit =
        choice != nullptr ? field.containing_type()->field_count() + choice->index() : field.index();
    if (given.test(bit)) throw TextMistake();
    given.set(bit, is_present);
  }

  void add_value(const FieldDescriptor& field) {
    const auto number = static_cast<std::uint32_t>(field.number());
    const bool is_string = field.cpp_type() == FieldDescriptor::CPPTYPE_STRING;
    const bool is_number = !is_string && field.message_type() == nullptr;
    const bool has_place = !is_number || !field.is_repeated();
    const std::uint32_t begin = in_.offset();
    ValuePlace* place = has_place ? &places_.emplace_back() : nullptr;
    const bool stores_defaults = field.is_repeated() || field.has_presence();
    if (is_string) {
      const std::string_view text = in_.take_string(buffer_);
      if (stores_defaults || !text.empty()) add_bytes(number, text);
    } else if (!is_number) {
      add_message(number, *field.message_type());
    } else if (const std::uint64_t bits = take_number(field); stores_defaults || bits != 0) {
      const WireType type = wire_type_of(field);
      if (!field.is_packed()) append_varint(bytes_, tag_of(number, type));
      if (type == WireType::varint) {
        append_varint(bytes_, bits);
      } else {
        bytes_.append(std::bit_cast<std::array<char, 8>>(bits).data(), type == WireType::fixed32 ? 4 : 8);
      }
    }
    if (place != nullptr) *place = {&field, begin, in_.last_end(), begin, in_.last_end(), place_count()};
  }

  void add_bytes(std::uint32_t number, std::string_view text) {
    append_varint(bytes_, bytes_tag(number));
    append_varint(bytes_, text.size());
    bytes_ += text;
  }

  char take_opener() {
    if (in_.accept('<')) return '>';
    in_.expect('{');
    return '}';
  }

  /// Gives the size of its content.
  std::size_t add_message(std::uint32_t number, const MessageType& type) {
    append_varint(bytes_, bytes_tag(number));
    // The size mostly takes one byte.
    bytes_.push_back('\0');
    const std::size_t begin = bytes_.size();
    add_fields(&type, take_opener());
    const std::size_t size = bytes_.size() - begin;
    buffer_.clear();
    append_varint(buffer_, size);
    bytes_.replace(begin - 1, 1, buffer_);
    return size;
  }

  /// `[type.googleapis.com/package.Message] { … }`
  void add_any(const MessageType& type) {
    std::string address(in_.take_word());
    for (char symbol = in_.next(); in_.accept('.') || in_.accept('/'); symbol = in_.next())
      address.append(1, symbol).append(in_.take_word());
    in_.expect(']');
    in_.accept(':');
    const MessageType* held =
        type.file()->pool()->FindMessageTypeByName(address.substr(address.rfind('/') + 1));
    if (type.full_name() != "google.protobuf.Any" || held == nullptr) throw TextMistake();
    add_bytes(1, address);
    const std::size_t before = bytes_.size();
    if (add_message(2, *held) == 0) bytes_.resize(before);
    std::ignore = in_.accept(';') || in_.accept(',');
  }

  /// Of a field that the schema once had.
  void skip_value() {
    if (depth_++ > message_nesting) throw TextMistake();
    if (in_.accept('[')) {
      for (; !in_.accept(']'); in_.accept(',')) skip_value();
    } else if (in_.next() == '{' || in_.next() == '<') {
      add_fields(nullptr, take_opener());
    } else if (in_.next() == '"' || in_.next() == '\'') {
      in_.take_string(buffer_);
    } else if (in_.at_word()) {
      in_.take_word();
    } else {
      in_.skip_number();
    }
    --depth_;
  }

  /// As it stands on the wire.
  std::uint64_t take_number(const FieldDescriptor& field) {
    const auto as_stored = [&](std::int64_t number) {
      const auto bits = static_cast<std::uint64_t>(number);
      const bool is_zigzag =
          field.type() == FieldDescriptor::TYPE_SINT32 || field.type() == FieldDescriptor::TYPE_SINT64;
      return is_zigzag ? (bits << 1U) ^ (0 - (bits >> 63U)) : bits;
    };
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT32: return as_stored(in_.take_signed(INT32_MAX));
      case FieldDescriptor::CPPTYPE_INT64: return as_stored(in_.take_signed(INT64_MAX));
      case FieldDescriptor::CPPTYPE_UINT32: return in_.take_unsigned(UINT32_MAX);
      case FieldDescriptor::CPPTYPE_UINT64: return in_.take_unsigned(UINT64_MAX);
      case FieldDescriptor::CPPTYPE_DOUBLE: return std::bit_cast<std::uint64_t>(in_.take_real());
      case FieldDescriptor::CPPTYPE_FLOAT:
        return std::bit_cast<std::uint32_t>(static_cast<float>(in_.take_real()));
      case FieldDescriptor::CPPTYPE_ENUM: return as_stored(take_choice(*field.enum_type()));
      default: return take_truth();
    }
  }

  std::int64_t take_choice(const google::protobuf::EnumDescriptor& choices) {
    if (in_.at_word()) {
      const auto* choice = choices.FindValueByName(in_.take_word());
      if (choice == nullptr) throw TextMistake();
      return choice->number();
    }
    const std::int64_t number = in_.take_signed(INT32_MAX);
    if (choices.is_closed() && choices.FindValueByNumber(static_cast<int>(number)) == nullptr)
      throw TextMistake();
    return number;
  }

  std::uint64_t take_truth() {
    if (!in_.at_word()) return in_.take_unsigned(1);
    const std::string_view word = in_.take_word();
    if (word == "true" || word == "True" || word == "t") return 1;
    if (word == "false" || word == "False" || word == "f") return 0;
    throw TextMistake();
  }

  /// Sorts a message's fields by their numbers, and gives each packed one its tag and size.
  void put_in_order(std::span<Run> runs) {
    const auto number = [](const Run& run) { return run.field->number(); };
    const auto is_packed = [](const Run& run) { return run.field->is_repeated() && run.field->is_packed(); };
    if (std::ranges::is_sorted(runs, {}, number) && std::ranges::none_of(runs, is_packed)) return;
    const std::size_t begin = runs.front().begin;
    buffer_.assign(bytes_, begin);
    bytes_.resize(begin);
    std::ranges::stable_sort(runs, {}, number);
    for (auto run = runs.begin(); run != runs.end(); ++run) {
      if (is_packed(*run) && (run == runs.begin() || std::prev(run)->field != run->field)) {
        std::size_t size = 0;
        for (auto same = run; same != runs.end() && same->field == run->field; ++same)
          size += same->end - same->begin;
        append_varint(bytes_, bytes_tag(static_cast<std::uint32_t>(number(*run))));
        append_varint(bytes_, size);
      }
      bytes_.append(buffer_, run->begin - begin, run->end - run->begin);
    }
  }

  std::deque<ValuePlace>& places_;
  TextScanner in_;
  std::string bytes_;
  std::string buffer_;
  /// Of each message that is open.
  std::vector<Run> runs_;
  int depth_ = 0;
};

}  // namespace

std::string encode_text(const MessageType& type, TextPlaces& places) {
  return TextEncoder(places).encode(type);
}

}  // namespace graphlens::proto
