#include <fmt/format.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <utility>

#include "core/io/writer.h"
#include "frontends/protobuf/line_table.h"
#include "frontends/protobuf/plugin/functions.h"
#include "frontends/protobuf/plugin/text_encoder.h"
#include "frontends/protobuf/plugin/text_scanner.h"

namespace graphlens::proto {
namespace {

namespace pb = google::protobuf;

class FirstError final : public pb::io::ErrorCollector {
 public:
  explicit FirstError(const LineTable& lines) : lines_(lines) {}

  void RecordError(int line, int column, absl::string_view message) override {
    if (!error_.message.empty()) return;
    if (message.ends_with('.')) message.remove_suffix(1);
    const TextPosition where = lines_.position_of_display_column(line, column);
    error_ = {.message = std::string(message), .where = {where, {where.line, where.column + 1}}};
  }

  [[nodiscard]] const ReadError& error() const { return error_; }

 private:
  const LineTable& lines_;
  ReadError error_;
};

/// Where protobuf's own words do not name the cause.
ReadError reworded(ReadError error, TextPosition end_of_text) {
  if (error.message.starts_with("Message is too deep")) {
    error.message = fmt::format("the text nests messages deeper than the limit of {}", message_nesting);
  } else if (error.where.begin == end_of_text) {
    error.message = "the text ends in the middle of a message";
    error.help = "The file is cut off, or a closing brace or quote is missing.";
  }
  return error;
}

/// An empty message of a type that may have no generated class.
class EmptyMessage {
 public:
  explicit EmptyMessage(const MessageType& type) {
    factory_.SetDelegateToGeneratedFactory(true);
    message_ = factory_.GetPrototype(&type)->New(&arena_);
  }

  [[nodiscard]] pb::Message& message() const { return *message_; }

 private:
  pb::DynamicMessageFactory factory_;
  pb::Arena arena_;
  pb::Message* message_ = nullptr;
};

/// Protobuf's own parser words it.
ReadError first_mistake(const MessageType& type, std::string_view text) {
  const LineTable lines(text);
  FirstError errors(lines);
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  parser.SetRecursionLimit(message_nesting);
  if (parser.ParseFromString(text, &EmptyMessage(type).message()))
    return {.message =
                "the text has a rare form that graphlens does not read; save the model in binary form"};
  return reworded(errors.error(), lines.position_of(text.size()));
}

class ShortestNumbers final : public pb::TextFormat::FastFieldValuePrinter {
 public:
  void PrintFloat(float number, pb::TextFormat::BaseTextGenerator* text) const override {
    text->PrintString(spell_real(number));
  }
  void PrintDouble(double number, pb::TextFormat::BaseTextGenerator* text) const override {
    text->PrintString(spell_real(number));
  }
};

/// A field `attr` whose entries have keys is a map, so two texts that differ in its order mean the same.
void sort_attributes(pb::Message& message) {
  const pb::Reflection& reflection = *message.GetReflection();
  std::vector<const pb::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) {
      sort_attributes(*reflection.MutableMessage(&message, field));
      continue;
    }
    const pb::FieldDescriptor* key =
        field->name() == "attr" ? field->message_type()->FindFieldByName("key") : nullptr;
    std::vector<std::pair<std::string, int>> order;
    for (int at = 0; at < reflection.FieldSize(message, field); ++at) {
      pb::Message& entry = *reflection.MutableRepeatedMessage(&message, field, at);
      sort_attributes(entry);
      if (key != nullptr) order.emplace_back(entry.GetReflection()->GetString(entry, key), at);
    }
    std::ranges::sort(order);
    // Each entry goes to its place, cycle by cycle.
    for (int start = 0; start < std::ssize(order); ++start) {
      int at = start;
      for (; order[at].second != start; at = std::exchange(order[at].second, at))
        reflection.SwapElements(&message, field, at, order[at].second);
      order[at].second = at;
    }
  }
}

}  // namespace

std::string print_text(const MessageType& type, std::string_view encoded, std::string_view advice) {
  const auto refusal = [&](std::string_view cause) {
    return WriteError(fmt::format("cannot write the model as text: {}; {}", cause, advice));
  };
  if (encoded.size() > INT_MAX) throw refusal("it is larger than protobuf can read");
  const EmptyMessage empty(type);
  pb::Message& message = empty.message();
  pb::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(encoded.data()),
                                  static_cast<int>(encoded.size()));
  stream.SetRecursionLimit(message_nesting);
  if (!message.ParseFromCodedStream(&stream)) throw refusal("a part of it is damaged, or nested too deeply");
  const std::size_t size = message.ByteSizeLong();
  message.DiscardUnknownFields();
  if (message.ByteSizeLong() != size) throw refusal("it has fields whose names graphlens does not know");
  sort_attributes(message);
  pb::TextFormat::Printer printer;
  printer.SetDefaultFieldValuePrinter(std::make_unique<ShortestNumbers>().release());
  std::string text;
  if (!printer.PrintToString(message, &text)) throw refusal("protobuf cannot print it");
  if (text_size_error(text.size())) throw refusal("it would be past the limit of 512 MB");
  return text;
}

std::expected<std::string, ReadError> parse_textproto(const MessageType& type, std::string_view text,
                                                      const VisitText& visit) {
  TextPlaces places;
  places.text = text;
  std::string encoded;
  try {
    encoded = encode_text(type, places);
  } catch (const TextMistake&) {
    return std::unexpected(first_mistake(type, text));
  }
  if (visit) visit(places.locate(0));
  return encoded;
}

}  // namespace graphlens::proto
