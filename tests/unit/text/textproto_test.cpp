// Holds our encoder of protobuf's text format to protobuf's own parser.
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <memory>
#include <optional>
#include <random>

#include "frontends/protobuf/text_format.h"

namespace graphlens::proto {
namespace {

namespace pb = google::protobuf;

constexpr std::string_view every_kind_of_field = R"(
  syntax = "proto3";
  import "google/protobuf/any.proto";
  enum Colour { RED = 0; GREEN = 1; }
  message All {
    reserved "old";
    int32 i = 1; sint64 z = 2; uint32 u = 3; fixed64 x = 4; sfixed32 y = 5; float f = 6; double d = 7; bool b = 8;
    Colour c = 9; string s = 10; All m = 11;
    repeated int64 is = 12; repeated float fs = 13; repeated int32 loose = 14 [packed = false];
    repeated bytes ss = 15; repeated All ms = 300;
    oneof choice { int32 left = 16; string right = 17; }
    google.protobuf.Any any = 18;
  })";

constexpr auto field_texts = std::to_array<std::string_view>({"i: -2147483648",
                                                              "i: 0",
                                                              "i: 0x7f;",
                                                              "z: - 017",
                                                              "u: 4294967295",
                                                              "x: 18446744073709551615",
                                                              "y: -1",
                                                              "f: 1.5e-3f",
                                                              "f: -inf",
                                                              "f: 3.4028236e38",
                                                              "d: .5",
                                                              "d: 1e999",
                                                              "d: -0",
                                                              "d: NaN",
                                                              "b: t",
                                                              "b: 1",
                                                              "c: GREEN",
                                                              "c: 7",
                                                              "s: 'a' \"b\" ,",
                                                              R"(s: "\n\101\x41\u00e9\"")",
                                                              "s: ''",
                                                              "m {}",
                                                              "m: < i: 1 s: 'x' > ;",
                                                              "is: 1",
                                                              "is: [1, -2]",
                                                              "is: []",
                                                              "fs: [1, 2.]",
                                                              "loose: [0, 300]",
                                                              "ss: ['', 'é']",
                                                              "ss: ['x'],",
                                                              "ms { is: 1 i: 2 is: 3 }",
                                                              "ms [{}, {b: false}]",
                                                              "left: 0",
                                                              "right: ''",
                                                              "old: 5",
                                                              "old: [05, -0x1F, 0777777777777777777777777]",
                                                              "old { a: [1, 'b'] }",
                                                              "# s: 1\n",
                                                              "any { [type.googleapis.com/All] { i: 1 } }"});

class Silence final : public pb::io::ErrorCollector {
 public:
  void RecordError(int /*line*/, int /*column*/, absl::string_view /*message*/) override {}
};

std::optional<std::string> encoded_by_protobuf(const MessageType& type, std::string_view text,
                                               pb::TextFormat::ParseInfoTree& places) {
  static pb::DynamicMessageFactory factory;
  const std::unique_ptr<pb::Message> message(factory.GetPrototype(&type)->New());
  Silence errors;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  parser.WriteLocationsTo(&places);
  return parser.ParseFromString(text, message.get()) ? std::optional(message->SerializeAsString())
                                                     : std::nullopt;
}

std::string random_fields(std::mt19937& random) {
  std::string text;
  for (auto count = random() % 6; count > 0; --count)
    text.append(field_texts.at(random() % field_texts.size())).push_back(random() % 2 == 0 ? ' ' : '\n');
  if (text.empty() || random() % 2 == 0) return text;
  constexpr std::string_view letters = "019-.ef:,;'\\[]{}<> \n";
  // One at a time, as compilers evaluate arguments in different orders.
  const std::size_t place = random() % text.size();
  const std::size_t removed = random() % 2;
  const std::size_t added = random() % 2;
  return text.replace(place, removed, added, letters[random() % letters.size()]);
}

bool is_same_range(const TextRange& ours, pb::TextFormat::ParseLocationRange theirs) {
  const auto convert = [](pb::TextFormat::ParseLocation place) {
    return TextPosition{static_cast<std::uint32_t>(place.line) + 1,
                        static_cast<std::uint32_t>(place.column) + 1};
  };
  return ours.begin == convert(theirs.start) && ours.end == convert(theirs.end);
}

TEST_CASE("a text gives the bytes and the places that protobuf's parser gives", "[textproto]") {
  const MessageType& type = message_type(every_kind_of_field, "All");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int valid = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string text = random_fields(random);
    CAPTURE(text);
    pb::TextFormat::ParseInfoTree places;
    const auto expected = encoded_by_protobuf(type, text, places);
    const auto encoded = parse_text(type, text, [&](const Located& root) {
      for (const char* name : {"m", "s", "f"}) {
        const auto place = places.GetFieldLocation(type.FindFieldByName(name));
        if (!expected || !place.ok()) continue;
        CHECK(is_same_range(root.one(name).whole, place->full));
        CHECK(is_same_range(root.one(name).value, place->values.front()));
      }
    });
    // What follows a reserved name is skipped, and so read less strictly.
    if (!expected && text.contains("old")) continue;
    // Releases of protobuf differ on which addresses an Any may have.
    if (text.contains("any") && !text.contains("[type.googleapis.com/All]")) continue;
    CHECK((encoded ? std::optional(*encoded) : std::nullopt) == expected);
    valid += expected ? 1 : 0;
  }
  CHECK(valid > 10'000);
}

}  // namespace
}  // namespace graphlens::proto
