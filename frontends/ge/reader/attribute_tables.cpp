#include "frontends/ge/reader/attribute_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "frontends/ge/fields.h"
#include "frontends/ge/message_parts.h"
#include "frontends/ge/writer/encode_attribute.h"

namespace graphlens::ge {
namespace {

constexpr std::uint64_t most_growth = 64;

/// A zero byte, then digits in base 127, each one too high, with the lowest first.
std::optional<std::size_t> number_of_key(std::string_view key) {
  constexpr std::size_t base = 127;
  constexpr std::size_t most_digits = 5;
  if (!key.starts_with('\0') || key.size() < 2 || key.size() > 1 + most_digits) return std::nullopt;
  std::size_t number = 0;
  for (const unsigned char digit : std::views::reverse(key.substr(1))) number = (number * base) + digit - 1;
  return number;
}

}  // namespace

std::optional<AttributeTables> AttributeTables::take_from(std::string& header, std::uint64_t model_size) {
  AttributeTables tables;
  std::string others;
  for (const proto::Field& field : proto::Fields(header)) {
    const bool is_entry = field.tag == proto::bytes_tag(model_field::attr);
    const std::string_view key = is_entry ? proto::bytes_in(field.content, entry_field::key) : "";
    const auto list = [&] {
      return proto::bytes_in(proto::bytes_in(field.content, entry_field::value), value_field::list);
    };
    if (key == "attr_name_enum" || key == "attr_value_enum") {
      std::vector<std::string>& table = key == "attr_name_enum" ? tables.names_ : tables.strings_;
      for (const std::string_view text : proto::all_in(list(), value_field::s)) table.emplace_back(text);
    } else if (key == "attrs_use_string_value") {
      tables.holds_strings_ = integers_in(list(), value_field::b);
    } else if (key != "om_compress_version") {
      others += field.whole;
    }
  }
  if (tables.names_.empty()) return std::nullopt;
  tables.holds_strings_.resize(tables.names_.size());
  tables.allowance_ = most_growth * model_size;
  header = std::move(others);
  return tables;
}

std::string AttributeTables::expand_op(std::string_view op) {
  proto::WireMessage expanded;
  const std::string with_own = proto::flatten(expand_map(op, op_field::attr), nullptr);
  for (const proto::Field& field : proto::Fields(with_own)) {
    if (field.tag == proto::bytes_tag(op_field::input_desc) ||
        field.tag == proto::bytes_tag(op_field::output_desc)) {
      expanded.add_message(field.number(), expand_map(field.content, desc_field::attr));
    } else {
      expanded.append(field.whole);
    }
  }
  return proto::flatten(expanded, nullptr);
}

proto::WireMessage AttributeTables::expand_map(std::string_view message, std::uint32_t number) {
  proto::WireMessage expanded;
  for (const proto::Field& field : proto::Fields(message)) {
    const bool is_entry = field.tag == proto::bytes_tag(number);
    const auto position = number_of_key(is_entry ? proto::bytes_in(field.content, entry_field::key) : "");
    if (!position || *position >= names_.size()) {
      expanded.append(field.whole);
      continue;
    }
    const std::string_view stored = proto::bytes_in(field.content, entry_field::value);
    proto::WireMessage value = holds_strings_[*position] != 0 ? expand_value(stored) : proto::WireMessage();
    if (value.size() == 0) value.append(stored);
    add_entry(expanded, number, charge(names_[*position]), std::move(value));
  }
  return expanded;
}

/// Empty unless it is a number, or a list of numbers, that the table has.
proto::WireMessage AttributeTables::expand_value(std::string_view value) {
  const bool is_list = !proto::all_in(value, value_field::list).empty();
  std::vector<std::string_view> texts;
  for (const std::int64_t number :
       integers_in(is_list ? proto::bytes_in(value, value_field::list) : value, value_field::i)) {
    if (number < 0 || number >= std::ssize(strings_)) return {};
    texts.push_back(charge(strings_[number]));
  }
  return encode_value(
      {.type = {AttributeKind::string, is_list}, .values = std::span<const std::string_view>(texts)});
}

std::string_view AttributeTables::charge(std::string_view text) {
  if (text.size() > allowance_) {
    throw proto::PastLimit(
        fmt::format("the model's compressed attributes are past the limit of {} times the size of its graphs",
                    most_growth));
  }
  allowance_ -= text.size();
  return text;
}

}  // namespace graphlens::ge
