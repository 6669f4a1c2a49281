#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/reader/fields.h"
#include "frontends/onnx/reader/record_parser.h"

namespace graphlens::onnx {
namespace {

using enum AttributeKind;

void append_floats(std::vector<float>& floats, std::string_view bytes) {
  if (bytes.size() % sizeof(float) != 0) throw_malformed("a list of floats ends in the middle of one");
  if (bytes.empty()) return;
  const std::size_t before = floats.size();
  floats.resize(before + (bytes.size() / sizeof(float)));
  std::memcpy(&floats[before], bytes.data(), bytes.size());
}

}  // namespace

struct RecordParser::AttributeValues {
  std::vector<std::int64_t> integers;
  std::vector<float> reals;
  std::vector<std::string_view> strings;
  std::vector<const Tensor*> tensors;
  std::vector<const Graph*> graphs;
  std::vector<DeclaredType> types;
};

Attribute RecordParser::parse_attribute(std::string_view bytes) {
  Attribute attribute{.encoded = bytes};
  AttributeValues values;
  AttributeType held;
  bool holds_several = false;
  for (const Field& field : Fields(bytes)) {
    if (field.tag == bytes_tag(attribute_field::name)) {
      attribute.name = store_.intern(field.content);
    } else if (field.tag == bytes_tag(attribute_field::ref_attr_name)) {
      attribute.reference = store_.intern(field.content);
    } else if (field.tag == varint_tag(attribute_field::type)) {
      attribute.type = attribute_type_from_code(field.integer());
    } else if (const AttributeType added = add_attribute_value(field, values); added.kind != undefined) {
      holds_several |= held.kind != undefined && (held != added || !added.is_list);
      held = added;
    }
  }

  if (attribute.type.kind == undefined) {
    // The first IR version had no type field.
    if (model_.ir_version >= 2 && attribute.reference.empty()) attribute.flaw = "does not state its type";
    attribute.type = held;
  }
  if (holds_several) {
    attribute.flaw = "holds more than one value";
  } else if (held.kind != undefined && held != attribute.type) {
    attribute.flaw = store_.copy_text(fmt::format("is stated to be {}, but holds {}", attribute.type, held));
  } else if (held.kind == undefined && !attribute.type.is_list && attribute.reference.empty()) {
    // A proto3 writer leaves a zero out.
    values = {.integers = {0}, .reals = {0}, .strings = {""}};
    if (attribute.type.kind > string) attribute.flaw = "holds no value";
  }
  attribute.values = keep_values(attribute.type.kind, values);
  return attribute;
}

/// Returns the type that the field gives the attribute; `undefined` if it holds no value.
AttributeType RecordParser::add_attribute_value(const Field& field, AttributeValues& values) {
  using namespace attribute_field;
  const std::uint32_t number = field.number();
  switch (field.tag) {
    case bytes_tag(floats):
      if (field.content.empty()) return {};
      [[fallthrough]];
    case tag_of(f, WireType::fixed32):
    case tag_of(floats, WireType::fixed32):
      append_floats(values.reals, field.content);
      return {real, number == floats};
    case bytes_tag(ints):
      if (field.content.empty()) return {};
      [[fallthrough]];
    case varint_tag(i):
    case varint_tag(ints):
      for_each_varint(field, [&](std::int64_t value) { values.integers.push_back(value); });
      return {integer, number == ints};
    case bytes_tag(s):
    case bytes_tag(strings): values.strings.push_back(field.content); return {string, number == strings};
    case bytes_tag(t):
    case bytes_tag(tensors):
      values.tensors.push_back(parse_tensor(field.content));
      return {tensor, number == tensors};
    case bytes_tag(attribute_field::sparse_tensor):
    case bytes_tag(sparse_tensors):
      values.tensors.push_back(parse_sparse_tensor(field.content));
      return {AttributeKind::sparse_tensor, number == sparse_tensors};
    case bytes_tag(g):
    case bytes_tag(graphs):
      values.graphs.push_back(parse_graph(field.content));
      return {graph, number == graphs};
    case bytes_tag(tp):
    case bytes_tag(type_protos):
      values.types.push_back(parse_type(field.content, 0));
      return {AttributeKind::type, number == type_protos};
    default: return {};
  }
}

Attribute::Values RecordParser::keep_values(AttributeKind kind, const AttributeValues& values) {
  switch (kind) {
    case integer: return store_.copy(values.integers);
    case real: return store_.copy(values.reals);
    case string: return store_.copy(values.strings);
    case tensor:
    case sparse_tensor: return store_.copy(values.tensors);
    case graph: return store_.copy(values.graphs);
    case type: return store_.copy(values.types);
    default: return {};
  }
}

}  // namespace graphlens::onnx
