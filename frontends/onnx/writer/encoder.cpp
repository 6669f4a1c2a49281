#include "frontends/onnx/writer/encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/io/writer.h"
#include "frontends/onnx/reader/fields.h"
#include "frontends/onnx/reader/record_parser.h"

namespace graphlens::onnx {
namespace {

/// How one type of attribute is stored.
struct AttributeForm {
  AttributeType type;
  std::int64_t code;
  std::uint32_t field;
};

constexpr auto attribute_forms = std::to_array<AttributeForm>({
    {{AttributeKind::real}, 1, attribute_field::f},
    {{AttributeKind::integer}, 2, attribute_field::i},
    {{AttributeKind::string}, 3, attribute_field::s},
    {{AttributeKind::tensor}, 4, attribute_field::t},
    {{AttributeKind::graph}, 5, attribute_field::g},
    {{AttributeKind::real, true}, 6, attribute_field::floats},
    {{AttributeKind::integer, true}, 7, attribute_field::ints},
    {{AttributeKind::string, true}, 8, attribute_field::strings},
    {{AttributeKind::tensor, true}, 9, attribute_field::tensors},
    {{AttributeKind::graph, true}, 10, attribute_field::graphs},
    {{AttributeKind::sparse_tensor}, 11, attribute_field::sparse_tensor},
    {{AttributeKind::sparse_tensor, true}, 12, attribute_field::sparse_tensors},
    {{AttributeKind::type}, 13, attribute_field::tp},
    {{AttributeKind::type, true}, 14, attribute_field::type_protos},
});

bool is_zero(const Attribute& attribute) {
  if (attribute.type.is_list || attribute.type.kind > AttributeKind::string) return false;
  return std::ranges::all_of(attribute.integers(), [](std::int64_t value) { return value == 0; }) &&
         std::ranges::all_of(attribute.reals(),
                             [](float value) { return std::bit_cast<std::uint32_t>(value) == 0; }) &&
         std::ranges::all_of(attribute.strings(), &std::string_view::empty);
}

/// A payload that the reader skipped, in a value that the IR then had no place for, cannot be written.
void require_no_lost_payload(const Attribute& attribute, const Patch& patch, std::uint32_t number) {
  std::string marker;
  append_varint(marker, varint_tag(payload_marker_field));
  if (std::ranges::none_of(patch.old_contents(number),
                           [&](std::string_view old) { return old.contains(marker); }))
    return;
  throw WriteError(fmt::format("cannot write the attribute '{}', which {}", attribute.name, attribute.flaw));
}

void set_domain(Patch& patch, std::uint32_t number, Name domain) {
  if (!domain.empty() || patch.old_text(number) != "ai.onnx") patch.set_text(number, domain.text());
}

void set_opsets(Patch& patch, std::uint32_t number, std::span<const OpsetImport> opsets) {
  const std::vector<std::string_view> old = patch.old_contents(number);
  WireMessage& fields = patch.replace(number);
  for (std::size_t i = 0; i < opsets.size(); ++i) {
    Patch entry(item_at(old, i));
    set_domain(entry, pair_field::first, opsets[i].domain);
    entry.set_integer(pair_field::second, opsets[i].version);
    fields.add_message(number, entry.finish());
  }
}

template <class Items, class Encode>
void set_list(Patch& patch, std::uint32_t number, const Items& items, Encode encode) {
  WireMessage& fields = patch.replace(number);
  for (const auto& item : items) fields.add_message(number, encode(item));
}

void set_names(Patch& patch, std::uint32_t number, std::span<const Name> names) {
  WireMessage& fields = patch.replace(number);
  for (const Name name : names) fields.add_bytes(number, name.text());
}

void set_names(Patch& patch, std::uint32_t number, std::span<const Declaration* const> ports) {
  WireMessage& fields = patch.replace(number);
  for (const Declaration* port : ports) fields.add_bytes(number, port->name.text());
}

WireMessage encode_declaration(const Declaration* declaration) {
  using namespace value_info_field;
  Patch patch(declaration->encoded);
  patch.set_text(name, declaration->name.text());
  if (declaration->type.kind != TypeKind::unknown || patch.old(bytes_tag(type)) != nullptr) {
    patch.replace(type).add_message(type, encode_type(declaration->type, patch.old_text(type)));
  }
  return patch.finish();
}

WireMessage encode_annotation(const QuantizationAnnotation& annotation) {
  Patch patch(annotation.encoded);
  patch.set_text(pair_field::first, annotation.value.text());
  std::vector<Property> missing{{"SCALE_TENSOR", annotation.scale.text()},
                                {"ZERO_POINT_TENSOR", annotation.zero_point.text()}};
  const std::vector<std::string_view> old_entries = patch.old_contents(pair_field::second);
  WireMessage& entries = patch.replace(pair_field::second);
  for (const std::string_view old : old_entries) {
    Property entry = parse_property(old);
    if (const auto found = std::ranges::find(missing, entry.key, &Property::key); found != missing.end()) {
      entry = *found;
      missing.erase(found);
    }
    entries.add_message(pair_field::second, encode_property(entry, old));
  }
  for (const Property& entry : missing) {
    if (!entry.value.empty()) entries.add_message(pair_field::second, encode_property(entry));
  }
  return patch.finish();
}

class Encoder {
 public:
  Encoder(const Model& model, const Relocate& relocate) : model_(&model), relocate_(&relocate) {}

  [[nodiscard]] WireMessage encode(const Graph& graph) const {
    using namespace graph_field;
    Patch patch(graph.encoded);
    set_nodes(patch, node, graph);
    patch.set_text(name, graph.name.text());
    for (const std::uint32_t number : {initializer, sparse_initializer}) {
      WireMessage& fields = patch.replace(number);
      for (const Tensor* tensor : graph.initializers) {
        if ((tensor->sparse != nullptr) != (number == sparse_initializer)) continue;
        fields.add_message(number, encode_tensor(*model_, *tensor, *relocate_));
      }
    }
    set_list(patch, input, graph.inputs, encode_declaration);
    set_list(patch, output, graph.outputs, encode_declaration);
    set_list(patch, value_info, graph.declarations, encode_declaration);
    set_list(patch, quantization_annotation, graph.annotations, encode_annotation);
    return patch.finish();
  }

  [[nodiscard]] WireMessage encode(const Function& function) const {
    using namespace function_field;
    Patch patch(function.encoded);
    patch.set_text(name, function.name.text());
    set_domain(patch, domain, function.domain);
    patch.set_text(overload, function.overload.text());
    set_names(patch, input, function.body->inputs);
    set_names(patch, output, function.body->outputs);
    set_nodes(patch, node, *function.body);
    set_opsets(patch, opset_import, function.opsets);
    set_list(patch, value_info, function.body->declarations, encode_declaration);

    std::vector<Name> bare;
    std::vector<Attribute> defaults;
    for (const Attribute& parameter : function.parameters) {
      if (parameter.type.kind == AttributeKind::undefined && parameter.encoded.empty()) {
        bare.push_back(parameter.name);
      } else {
        defaults.push_back(parameter);
      }
    }
    set_names(patch, attribute, bare);
    set_list(patch, attribute_proto, defaults, [&](const Attribute& item) { return encode(item); });
    return patch.finish();
  }

 private:
  void set_nodes(Patch& patch, std::uint32_t number, const Graph& graph) const {
    set_list(patch, number, graph.nodes, [&](const Node* item) { return encode(*item); });
  }

  [[nodiscard]] WireMessage encode(const Node& node) const {
    using namespace node_field;
    Patch patch(node.encoded);
    set_names(patch, input, node.inputs);
    set_names(patch, output, node.outputs);
    patch.set_text(name, node.name.text());
    patch.set_text(op_type, node.op.text());
    set_list(patch, attribute, node.attributes, [&](const Attribute& item) { return encode(item); });
    patch.set_text(doc_string, node.details->doc);
    set_domain(patch, domain, node.domain);
    patch.set_text(overload, node.details->overload.text());
    const std::vector<std::string_view> old = patch.old_contents(metadata_props);
    std::size_t position = 0;
    set_list(patch, metadata_props, node.details->metadata,
             [&](const Property& item) { return encode_property(item, item_at(old, position++)); });
    return patch.finish();
  }

  [[nodiscard]] WireMessage encode(const Attribute& attribute) const {
    Patch patch(attribute.encoded);
    patch.set_text(attribute_field::name, attribute.name.text());
    patch.set_text(attribute_field::ref_attr_name, attribute.reference.text());
    for (const AttributeForm& form : attribute_forms) {
      if (form.type == attribute.type) {
        set_value(patch, attribute, form);
      } else if (!attribute.flaw.empty()) {
        require_no_lost_payload(attribute, patch, form.field);
      } else if (patch.has(form.field)) {
        patch.replace(form.field);
      }
    }
    return patch.finish();
  }

  void set_value(Patch& patch, const Attribute& attribute, const AttributeForm& form) const {
    const Field* old_type = patch.old(varint_tag(attribute_field::type));
    const bool is_new = attribute.encoded.empty();
    if (is_new || (old_type != nullptr && attribute.flaw.empty()))
      patch.set_integer(attribute_field::type, form.code);
    // A zero that was left out stays so, as do the values of an attribute that holds the wrong kind.
    if (!is_new && !patch.has(form.field) && (is_zero(attribute) || !attribute.flaw.empty())) return;

    const std::uint32_t number = form.field;
    const std::vector<std::string_view> old = patch.old_contents(number);
    WireMessage& fields = patch.replace(number);
    for (const std::int64_t value : attribute.integers()) fields.add_integer(number, value);
    for (const float value : attribute.reals()) fields.add_real(number, value);
    for (const std::string_view value : attribute.strings()) fields.add_bytes(number, value);
    for (const Tensor* value : attribute.tensors())
      fields.add_message(number, encode_tensor(*model_, *value, *relocate_));
    for (const Graph* value : attribute.graphs()) fields.add_message(number, encode(*value));
    for (std::size_t i = 0; i < attribute.types().size(); ++i) {
      fields.add_message(number, encode_type(attribute.types()[i], item_at(old, i)));
    }
  }

  const Model* model_;
  const Relocate* relocate_;
};

/// The IR does not hold the graphs of a TrainingInfoProto, but their weights must move with the rest.
WireMessage encode_training_info(std::string_view info, const Model& model, const Relocate& relocate) {
  constexpr std::uint32_t initialization = 1;
  constexpr std::uint32_t algorithm = 2;
  const Relocate if_external = [&](const Tensor& tensor) {
    return tensor.place == DataPlace::external_file ? relocate(tensor) : std::nullopt;
  };
  Patch patch(info);
  for (const std::uint32_t number : {initialization, algorithm}) {
    Model scratch;
    RecordParser parser(scratch);
    std::string own_fields;
    for (std::string_view rest : patch.old_contents(number)) {
      while (!rest.empty()) parser.add_graph_field(scratch.main, take_field(rest), own_fields);
    }
    if (!parser.saw_external_data()) continue;
    scratch.main.encoded = own_fields;
    WireMessage graph = Encoder(model, if_external).encode(scratch.main);
    graph.own_pieces();
    patch.replace(number).add_message(number, std::move(graph));
  }
  return patch.finish();
}

}  // namespace

WireMessage encode_property(const Property& property, std::string_view old) {
  Patch patch(old);
  patch.set_text(pair_field::first, property.key);
  patch.set_text(pair_field::second, property.value);
  return patch.finish();
}

WireMessage encode_model(const Model& model, const Relocate& relocate) {
  using namespace model_field;
  const Encoder encoder(model, relocate);
  Patch patch(model.encoded);
  patch.set_integer(ir_version, model.ir_version);
  patch.set_text(producer_name, model.producer.text());
  patch.set_text(producer_version, model.producer_version.text());
  patch.replace(graph).add_message(graph, encoder.encode(model.main));
  set_opsets(patch, opset_import, model.opsets);
  set_list(patch, functions, model.functions, [&](const Function& item) { return encoder.encode(item); });
  try {
    set_list(patch, training_info, patch.old_contents(training_info),
             [&](std::string_view info) { return encode_training_info(info, model, relocate); });
  } catch (const Malformed& damage) {
    throw WriteError(fmt::format("cannot write the model: in its training_info, {}", damage.what()));
  }
  return patch.finish();
}

}  // namespace graphlens::onnx
