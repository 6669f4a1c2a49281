#include "frontends/ge/text/viewer_dump.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <ranges>

#include "core/support/parsing.h"
#include "frontends/ge/dtypes.h"
#include "frontends/ge/fields.h"
#include "frontends/ge/file_facts.h"
#include "frontends/ge/message_parts.h"
#include "frontends/ge/writer/encode_attribute.h"
#include "frontends/protobuf/lexer.h"

namespace graphlens::ge {
namespace {

/// A value of one of the few types that the dump has. Texts are owned, as some are decoded from JSON.
struct FlatValue {
  AttributeType type;
  std::vector<std::int64_t> integers;
  std::vector<float> reals;
  std::vector<std::string> strings;

  [[nodiscard]] std::string_view text() const {
    return strings.empty() ? std::string_view() : strings.front();
  }

  [[nodiscard]] proto::WireMessage encode() const {
    const std::vector<std::string_view> views(strings.begin(), strings.end());
    Attribute attribute{.type = type};
    if (type.kind == AttributeKind::integer) attribute.values = std::span(integers);
    if (type.kind == AttributeKind::real) attribute.values = std::span(reals);
    if (type.kind == AttributeKind::string) attribute.values = std::span(views);
    return encode_value(attribute);
  }
};

using FlatValues = std::map<std::string, FlatValue, std::less<>>;

FlatValue read_flat_value(std::string_view bytes) {
  constexpr std::array kinds{AttributeKind::real, AttributeKind::integer, AttributeKind::string};
  constexpr std::uint64_t first_single = 1;
  constexpr std::uint64_t first_list = 6;
  FlatValue value;
  for (const proto::Field& field : proto::Fields(bytes)) {
    switch (field.number()) {
      case viewer_field::i:
      case viewer_field::ints:
        proto::for_each_varint(field, [&](std::int64_t number) { value.integers.push_back(number); });
        break;
      case viewer_field::f:
      case viewer_field::floats: value.reals.append_range(reals_in(field.whole, field.number())); break;
      case viewer_field::s:
      case viewer_field::strings: value.strings.emplace_back(field.content); break;
      case viewer_field::type:
        if (field.value - first_single < kinds.size()) value.type = {kinds[field.value - first_single]};
        if (field.value - first_list < kinds.size()) value.type = {kinds[field.value - first_list], true};
        break;
      default: break;
    }
  }
  if (value.type.is_list) return value;
  // A zero is left out.
  if (value.type.kind == AttributeKind::integer) value.integers.resize(1);
  if (value.type.kind == AttributeKind::real) value.reals.resize(1);
  if (value.type.kind == AttributeKind::string) value.strings.resize(1);
  return value;
}

struct NamedField {
  std::string_view name;
  std::uint32_t number;
};

constexpr auto flat_op_fields = std::to_array<NamedField>({{"id", op_field::id},
                                                           {"stream_id", op_field::stream_id},
                                                           {"input_name", op_field::input_name},
                                                           {"src_name", op_field::src_name},
                                                           {"src_index", op_field::src_index},
                                                           {"dst_name", op_field::dst_name},
                                                           {"dst_index", op_field::dst_index},
                                                           {"input_i", op_field::input_i},
                                                           {"output_i", op_field::output_i},
                                                           {"workspace", op_field::workspace},
                                                           {"workspace_bytes", op_field::workspace_bytes},
                                                           {"is_input_const", op_field::is_input_const}});

constexpr auto flat_descriptor_fields =
    std::to_array<NamedField>({{"layout", desc_field::layout},
                               {"size", desc_field::size},
                               {"weight_size", desc_field::weight_size},
                               {"reuse_input", desc_field::reuse_input},
                               {"output_tensor", desc_field::output_tensor},
                               {"device_type", desc_field::device_type},
                               {"input_tensor", desc_field::input_tensor},
                               {"real_dim_cnt", desc_field::real_dim_cnt},
                               {"data_offset", desc_field::data_offset},
                               {"cmps_size", desc_field::cmps_size},
                               {"cmps_tab", desc_field::cmps_tab},
                               {"cmps_tab_offset", desc_field::cmps_tab_offset}});

/// False if `name` is not among the fields.
bool add_as_field(proto::WireMessage& message, std::span<const NamedField> fields, std::string_view name,
                  const FlatValue& value) {
  const auto found = std::ranges::find(fields, name, &NamedField::name);
  if (found == fields.end()) return false;
  for (const std::int64_t number : value.integers) {
    if (number != 0 || value.type.is_list) message.add_integer(found->number, number);
  }
  for (const std::string& text : value.strings) {
    if (!text.empty() || value.type.is_list) message.add_copy(found->number, text);
  }
  return true;
}

/// Recent releases write each descriptor of an op with many ports as one JSON object, whose values are
/// numbers, strings and lists of numbers.
void add_json_members(std::string_view json, FlatValues& parts) {
  for (proto::Lexer in(json); !in.at_end();) {
    const proto::Token key = in.advance();
    if (key.kind != proto::TokenKind::string || !in.accept(":")) continue;
    FlatValue& value = parts[key.value()];
    if (in.token().kind == proto::TokenKind::string) {
      value = {.type = {AttributeKind::string}, .strings = {in.advance().value()}};
      continue;
    }
    value.type = {AttributeKind::integer, in.accept("[")};
    while (const auto number = parse_number<std::int64_t>(in.token().text)) {
      value.integers.push_back(*number);
      in.advance();
      in.accept(",");
    }
  }
}

/// The parts of one descriptor, by their names less the prefix and the port's number.
struct FlatDescriptor {
  FlatValues parts;
  /// The rows of its lists of lists.
  std::map<std::string, std::map<std::size_t, std::span<const std::int64_t>>> tables;

  [[nodiscard]] proto::WireMessage encode() const {
    constexpr std::string_view attribute_prefix = "attr_";
    proto::WireMessage message;
    for (const auto& [name, value] : parts) {
      if (name == "dtype") {
        message.add_integer(desc_field::dtype, wire_number(dtype_spelt(value.text())));
      } else if (name == "shape") {
        message.add_message(desc_field::shape, encode_shape(value.integers));
      } else if (name == "origin_layout" || name == "origin_dtype") {
        add_entry(message, desc_field::attr, name == "origin_layout" ? "origin_format" : "origin_data_type",
                  value.encode());
      } else if (name == "origin_shape") {
        // One that was never set is written as empty too.
        if (!value.integers.empty()) add_entry(message, desc_field::attr, name, value.encode());
      } else if (!add_as_field(message, flat_descriptor_fields, name, value) &&
                 name.starts_with(attribute_prefix)) {
        add_entry(message, desc_field::attr, std::string_view(name).substr(attribute_prefix.size()),
                  value.encode());
      }
    }
    for (const auto& [name, rows] : tables) {
      if (!name.starts_with(attribute_prefix)) continue;
      const std::vector lists(std::from_range, std::views::values(rows));
      add_entry(message, desc_field::attr, std::string_view(name).substr(attribute_prefix.size()),
                encode_value({.type = {AttributeKind::integer_list, true}, .values = std::span(lists)}));
    }
    return message;
  }
};

/// From `input_desc_shape:0`, `input_desc_attr_shape_range:0_1` and the like.
void add_descriptors(proto::WireMessage& op, std::uint32_t number, const std::string& prefix,
                     const FlatValues& values) {
  const auto count = values.find(prefix + "nums");
  if (count == values.end() || count->second.integers.empty()) return;
  std::vector<FlatDescriptor> descriptors(
      std::clamp<std::int64_t>(count->second.integers.front(), 0, std::ssize(values)));
  for (auto at = values.lower_bound(prefix); at != values.end() && at->first.starts_with(prefix); ++at) {
    const std::string_view rest = std::string_view(at->first).substr(prefix.size());
    const std::size_t colon = rest.rfind(':');
    const std::string_view place = rest.substr(colon + 1);
    const std::size_t bar = place.find('_');
    const auto port = parse_number<std::size_t>(place.substr(0, bar));
    if (!port || *port >= descriptors.size()) continue;
    FlatDescriptor& descriptor = descriptors[*port];
    const std::string name(rest.substr(0, colon));
    if (colon == std::string_view::npos) {
      add_json_members(at->second.text(), descriptor.parts);
    } else if (bar == std::string_view::npos) {
      descriptor.parts[name] = at->second;
    } else if (const auto row = parse_number<std::size_t>(place.substr(bar + 1))) {
      descriptor.tables[name][*row] = at->second.integers;
    }
  }
  for (const FlatDescriptor& descriptor : descriptors) op.add_message(number, descriptor.encode());
}

/// A tensor `value` is written as `value_desc_dtype`, `value_desc_shape` and so on, and maybe `value_data`.
void take_tensors(FlatValues& values, proto::WireMessage& op) {
  constexpr std::string_view mark = "_desc_dtype";
  std::vector<std::string> names;
  for (const std::string& name : std::views::keys(values)) {
    if (name.ends_with(mark)) names.push_back(name.substr(0, name.size() - mark.size()));
  }
  for (const std::string& name : names) {
    FlatDescriptor descriptor;
    for (const char* part : {"dtype", "shape", "layout", "device_type"}) {
      if (auto found = values.extract(name + "_desc_" + part))
        descriptor.parts[part] = std::move(found.mapped());
    }
    const auto data = values.extract(name + "_data");
    proto::WireMessage tensor;
    tensor.add_message(tensor_field::desc, descriptor.encode());
    if (data) tensor.add_copy(tensor_field::data, data.mapped().text());
    proto::WireMessage value;
    value.add_message(value_field::t, std::move(tensor));
    add_entry(op, op_field::attr, name, std::move(value));
  }
}

}  // namespace

std::string op_of_viewer_node(std::string_view node) {
  proto::WireMessage op;
  op.add_bytes(op_field::name, proto::bytes_in(node, viewer_field::name));
  const std::string_view type = proto::bytes_in(node, viewer_field::op_type);
  op.add_bytes(op_field::type, type.substr(type.starts_with(viewer_op_prefix) ? viewer_op_prefix.size() : 0));
  FlatValues values;
  for (const proto::Field& field : proto::Fields(node)) {
    if (field.number() == viewer_field::input) op.add_bytes(op_field::input, field.content);
    if (field.number() == viewer_field::attribute)
      values.try_emplace(std::string(proto::bytes_in(field.content, viewer_field::attribute_name)),
                         read_flat_value(field.content));
  }
  if (values.contains("id")) op.add_integer(op_field::has_out_attr, 1);
  add_descriptors(op, op_field::input_desc, "input_desc_", values);
  add_descriptors(op, op_field::output_desc, "output_desc_", values);
  std::erase_if(values, [](const auto& entry) {
    return entry.first.starts_with("input_desc_") || entry.first.starts_with("output_desc_");
  });
  take_tensors(values, op);
  for (const auto& [name, value] : values) {
    if (!add_as_field(op, flat_op_fields, name, value)) add_entry(op, op_field::attr, name, value.encode());
  }
  return proto::flatten(op, nullptr);
}

std::string header_of_viewer_graph(std::string_view graph) {
  proto::WireMessage header;
  header.add_bytes(graph_field::name, proto::bytes_in(graph, viewer_field::graph_name));
  for (const proto::Field& field : proto::Fields(graph)) {
    const bool is_input = field.number() == viewer_field::graph_input;
    if (!is_input && field.number() != viewer_field::graph_output) continue;
    const std::string edge = std::string(proto::bytes_in(field.content, viewer_field::value_name)) + ":0";
    header.add_copy(is_input ? graph_field::input : graph_field::output, edge);
  }
  return proto::flatten(header, nullptr);
}

std::string header_of_viewer_model() {
  proto::WireMessage value;
  value.add_integer(value_field::b, 1);
  proto::WireMessage header;
  add_entry(header, model_field::attr, partial_attributes_key, std::move(value));
  return proto::flatten(header, nullptr);
}

}  // namespace graphlens::ge
