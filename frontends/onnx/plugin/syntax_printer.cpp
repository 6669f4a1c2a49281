#include "frontends/onnx/plugin/syntax_printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <ranges>
#include <vector>

#include "core/io/writer.h"
#include "core/support/parsing.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/protobuf/lexer.h"
#include "frontends/protobuf/text_format.h"
#include "frontends/protobuf/text_syntax.h"

namespace graphlens::onnx {
namespace {

using ::onnx::AttributeProto;
using ::onnx::TensorProto;
using ::onnx::TypeProto;
using Texts = std::vector<std::string>;

[[noreturn]] void throw_unprintable(std::string_view what) {
  throw WriteError(fmt::format(
      "this form of text cannot hold all of the model: {}; write it as .onnx or .textproto", what));
}

template <class Items, class Spell>
Texts each_of(const Items& items, Spell spell) {
  Texts texts;
  for (const auto& item : items) texts.push_back(spell(item));
  return texts;
}

template <class Items, class Spell>
std::string listed(const Items& items, Spell spell) {
  std::string text;
  std::string_view separator;
  for (const auto& item : items) text.append(std::exchange(separator, ", ")).append(spell(item));
  return text;
}

std::string string_text(std::string_view text) { return proto::in_quotes(text, "\n"); }

std::string name_text(std::string_view name) {
  const auto is_plain = [](unsigned char letter) { return letter == '_' || std::isalnum(letter) != 0; };
  const bool is_identifier = !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
                             std::ranges::all_of(name, is_plain) && !proto::is_special_real(name);
  // Where a type may stand, its name would be taken for one.
  const bool is_keyword = name == "seq" || name == "map" || name == "optional" || name == "sparse_tensor" ||
                          name == "opaque" || std::ranges::contains(dtype_keywords(), name);
  return is_identifier && !is_keyword ? std::string(name) : string_text(name);
}

template <class Number>
std::string number_text(Number number) {
  if constexpr (std::is_floating_point_v<Number>) {
    return proto::spell_real(number);
  } else {
    return std::to_string(number);
  }
}

/// An attribute's type is told from its spelling.
std::string real_attribute_text(float number) {
  const std::string text = number_text(number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string dtype_text(int code) {
  if (code < 0 || code >= std::ssize(dtype_keywords()))
    throw_unprintable(fmt::format("it has no name for dtype {}", code));
  return std::string(dtype_keywords()[code]);
}

template <class TensorType>
std::string tensor_type_text(const TensorType& type) {
  std::string dtype = dtype_text(type.elem_type());
  if (type.has_shape() && type.shape().dim().empty()) return dtype;
  return fmt::format("{}[{}]", dtype, listed(type.shape().dim(), [](const auto& dim) -> std::string {
                       if (dim.has_dim_value()) return number_text(dim.dim_value());
                       return dim.has_dim_param() ? name_text(dim.dim_param()) : "?";
                     }));
}

std::string type_text(const TypeProto& type) {
  switch (type.value_case()) {
    case TypeProto::kTensorType: return tensor_type_text(type.tensor_type());
    case TypeProto::kSequenceType: return fmt::format("seq({})", type_text(type.sequence_type().elem_type()));
    case TypeProto::kOptionalType:
      return fmt::format("optional({})", type_text(type.optional_type().elem_type()));
    case TypeProto::kMapType:
      return fmt::format("map({}, {})", dtype_text(type.map_type().key_type()),
                         type_text(type.map_type().value_type()));
    case TypeProto::kSparseTensorType:
      return fmt::format("sparse_tensor({})", tensor_type_text(type.sparse_tensor_type()));
    case TypeProto::kOpaqueType:
      return fmt::format("opaque({}, {})", name_text(type.opaque_type().domain()),
                         name_text(type.opaque_type().name()));
    default: throw_unprintable("it has no spelling for an empty type");
  }
}

std::string declaration_text(const ::onnx::ValueInfoProto& value) {
  if (value.type().value_case() == TypeProto::VALUE_NOT_SET) return name_text(value.name());
  return fmt::format("{} {}", type_text(value.type()), name_text(value.name()));
}

template <class Entries>
std::string entries_text(const Entries& entries) {
  return fmt::format("[{}]", listed(entries, [](const auto& entry) {
                       return fmt::format("{}: {}", string_text(entry.key()), string_text(entry.value()));
                     }));
}

/// From `raw_data`, which holds `Raw`s, or else from `typed`, which is the field for the tensor's dtype.
template <class Raw, class Typed>
std::string numbers_text(const TensorProto& tensor, const Typed& typed) {
  const std::string_view raw = tensor.raw_data();
  const int all_typed = tensor.float_data_size() + tensor.double_data_size() + tensor.int32_data_size() +
                        tensor.int64_data_size() + tensor.uint64_data_size() + tensor.string_data_size();
  if (all_typed != (raw.empty() ? typed.size() : 0))
    throw_unprintable(fmt::format("the tensor '{}' has data in the wrong field", tensor.name()));
  if (raw.size() % sizeof(Raw) != 0)
    throw_unprintable(fmt::format("the data of the tensor '{}' ends within an element", tensor.name()));
  if (raw.empty()) return listed(typed, number_text<typename Typed::value_type>);
  return listed(std::views::iota(0UZ, raw.size() / sizeof(Raw)), [&](std::size_t position) {
    Raw number{};
    std::memcpy(&number, &raw[position * sizeof number], sizeof number);
    return number_text(number);
  });
}

/// `raw_data` packs them, while a list has one number for each.
std::string six_bit_text(const TensorProto& tensor) {
  const std::string_view raw = tensor.raw_data();
  const auto stored = static_cast<std::int64_t>(raw.size() * 8 / 6);
  const std::vector<std::int64_t> dims(tensor.dims().begin(), tensor.dims().end());
  // The last byte may have room for one more.
  const std::int64_t count = element_count(dims) == stored - 1 ? stored - 1 : stored;
  return listed(std::views::iota(std::int64_t{0}, count), [&](std::int64_t position) {
    const std::string_view bytes = raw.substr(position * 6 / 8, 2);
    std::uint16_t bits = 0;
    std::memcpy(&bits, bytes.data(), bytes.size());
    return number_text((bits >> (position * 6 % 8)) & 0x3f);
  });
}

std::string elements_text(const TensorProto& tensor) {
  if (bits_of(dtype_from_code(tensor.data_type())) == 6 && !tensor.raw_data().empty())
    return six_bit_text(tensor);
  switch (tensor.data_type()) {
    case TensorProto::STRING: return listed(tensor.string_data(), string_text);
    case TensorProto::FLOAT:
    case TensorProto::COMPLEX64: return numbers_text<float>(tensor, tensor.float_data());
    case TensorProto::DOUBLE:
    case TensorProto::COMPLEX128: return numbers_text<double>(tensor, tensor.double_data());
    case TensorProto::INT64: return numbers_text<std::int64_t>(tensor, tensor.int64_data());
    case TensorProto::UINT64: return numbers_text<std::uint64_t>(tensor, tensor.uint64_data());
    case TensorProto::UINT32: return numbers_text<std::uint32_t>(tensor, tensor.uint64_data());
    case TensorProto::INT32: return numbers_text<std::int32_t>(tensor, tensor.int32_data());
    case TensorProto::INT16: return numbers_text<std::int16_t>(tensor, tensor.int32_data());
    case TensorProto::INT8: return numbers_text<std::int8_t>(tensor, tensor.int32_data());
    default:
      // The rest are written as their bits, and those narrower than a byte as packed bytes.
      return bits_of(dtype_from_code(tensor.data_type())) == 16
                 ? numbers_text<std::uint16_t>(tensor, tensor.int32_data())
                 : numbers_text<std::uint8_t>(tensor, tensor.int32_data());
  }
}

std::string tensor_text(const TensorProto& tensor, bool is_initializer) {
  std::string text = dtype_text(tensor.data_type());
  if (!tensor.dims().empty()) text += fmt::format("[{}]", fmt::join(tensor.dims(), ", "));
  if (is_initializer || !tensor.name().empty()) text += " " + name_text(tensor.name());
  if (tensor.data_location() == TensorProto::EXTERNAL)
    return text + " = " + entries_text(tensor.external_data());
  return fmt::format("{} {}{{{}}}", text, is_initializer ? "= " : "", elements_text(tensor));
}

template <class Opsets>
std::string opsets_text(const Opsets& opsets) {
  return fmt::format("opset_import: [{}]", listed(opsets, [](const auto& opset) {
                       return fmt::format("{} : {}", string_text(opset.domain()), opset.version());
                     }));
}

void add_string_field(Texts& fields, std::string_view key, std::string_view value) {
  if (!value.empty()) fields.push_back(fmt::format("{}: {}", key, string_text(value)));
}

class SyntaxPrinter {
 public:
  explicit SyntaxPrinter(const SyntaxStyle& style) : style_(style) {}

  std::string model_text(const ::onnx::ModelProto& model) {
    if (!model.training_info().empty()) throw_unprintable("it has no place for training_info");
    Texts fields;
    if (model.has_ir_version()) fields.push_back(fmt::format("ir_version: {}", model.ir_version()));
    if (!model.opset_import().empty()) fields.push_back(opsets_text(model.opset_import()));
    add_string_field(fields, "producer_name", model.producer_name());
    add_string_field(fields, "producer_version", model.producer_version());
    add_string_field(fields, "domain", model.domain());
    if (model.has_model_version()) fields.push_back(fmt::format("model_version: {}", model.model_version()));
    add_string_field(fields, "doc_string", model.doc_string());
    if (!model.metadata_props().empty())
      fields.push_back("metadata_props: " + entries_text(model.metadata_props()));
    std::string text = header_text(fields) + graph_text(model.graph()) + '\n';
    for (const auto& function : model.functions()) text += '\n' + function_text(function) + '\n';
    return text;
  }

 private:
  [[nodiscard]] std::string new_line(std::size_t deeper = 0) const {
    return '\n' + std::string(2 * (depth_ + deeper), ' ');
  }

  /// With an item on each line.
  [[nodiscard]] std::string block(char opener, const Texts& items, std::string_view separator,
                                  char closer) const {
    if (items.empty()) return {opener, closer};
    return fmt::format("{}{}{}{}{}", opener, new_line(1),
                       fmt::join(items, std::string(separator) + new_line(1)), new_line(), closer);
  }

  [[nodiscard]] std::string header_text(const Texts& fields) const {
    return fields.empty() ? "" : block('<', fields, ",", '>') + '\n';
  }

  template <class Items, class Spell>
  void add_declarations(Texts& texts, const Items& items, Spell spell) const {
    std::vector<const typename Items::value_type*> ordered;
    for (const auto& item : items) ordered.push_back(&item);
    if (style_.sorts_declarations)
      std::ranges::stable_sort(ordered, {}, [](const auto* item) { return std::string_view(item->name()); });
    for (const auto* item : ordered) texts.push_back(spell(*item));
  }

  template <class Body>
  std::string body_text(const Body& body, Texts declarations) {
    add_declarations(declarations, body.value_info(), declaration_text);
    ++depth_;
    const Texts nodes = each_of(body.node(), [&](const auto& node) { return node_text(node); });
    --depth_;
    const std::string before =
        declarations.empty() ? " " : new_line() + block('<', declarations, ",", '>') + new_line();
    return before + block('{', nodes, "", '}');
  }

  /// Takes its default out of `initializers` if the style has it here.
  std::string input_text(const ::onnx::ValueInfoProto& input, Texts& initializers) const {
    std::string text = declaration_text(input);
    if (!style_.inputs_with_values.contains(input.name())) return text;
    const std::string start = text + " = ";
    const auto found =
        std::ranges::find_if(initializers, [&](const std::string& each) { return each.starts_with(start); });
    if (found == initializers.end()) return text;
    text = std::move(*found);
    initializers.erase(found);
    return text;
  }

  std::string graph_text(const ::onnx::GraphProto& graph) {
    if (!graph.sparse_initializer().empty()) throw_unprintable("it has no place for sparse initializers");
    if (!graph.quantization_annotation().empty())
      throw_unprintable("it has no place for quantization annotations");
    Texts initializers;
    add_declarations(initializers, graph.initializer(),
                     [](const TensorProto& tensor) { return tensor_text(tensor, true); });
    const std::string inputs = listed(
        graph.input(), [&](const ::onnx::ValueInfoProto& input) { return input_text(input, initializers); });
    return fmt::format("{} ({}) => ({}){}", name_text(graph.name()), inputs,
                       listed(graph.output(), declaration_text), body_text(graph, std::move(initializers)));
  }

  std::string function_text(const ::onnx::FunctionProto& function) {
    Texts fields{"domain: " + string_text(function.domain())};
    add_string_field(fields, "overload", function.overload());
    if (!function.opset_import().empty()) fields.push_back(opsets_text(function.opset_import()));
    add_string_field(fields, "doc_string", function.doc_string());
    Texts attributes(function.attribute().begin(), function.attribute().end());
    for (const auto& attribute : function.attribute_proto()) attributes.push_back(attribute_text(attribute));
    return fmt::format("{}{} {}({}) => ({}){}", header_text(fields), name_text(function.name()),
                       attributes.empty() ? "" : fmt::format("<{}> ", fmt::join(attributes, ", ")),
                       listed(function.input(), name_text), listed(function.output(), name_text),
                       body_text(function, {}));
  }

  std::string node_text(const ::onnx::NodeProto& node) {
    std::string text = node.name().empty() ? "" : fmt::format("[{}] ", name_text(node.name()));
    text += listed(node.output(), name_text) + " = ";
    if (!node.domain().empty()) text += fmt::format("{}.", node.domain());
    text += node.op_type();
    if (!node.overload().empty()) text += fmt::format(":{}", node.overload());
    if (!node.attribute().empty())
      text += fmt::format("<{}>",
                          listed(node.attribute(), [&](const auto& each) { return attribute_text(each); }));
    return text + fmt::format("({})", listed(node.input(), name_text));
  }

  std::string attribute_text(const AttributeProto& attribute) {
    const bool is_reference = !attribute.ref_attr_name().empty();
    const std::string value =
        is_reference ? fmt::format("@{}", attribute.ref_attr_name()) : value_text(attribute);
    const AttributeProto::AttributeType type = attribute.type();
    const bool shows_type = !is_reference && value != "[]" && type != AttributeProto::TYPE_PROTO &&
                            type != AttributeProto::TYPE_PROTOS && type != AttributeProto::GRAPHS &&
                            (type != AttributeProto::GRAPH || !value.starts_with('"'));
    if (shows_type || type == AttributeProto::UNDEFINED)
      return fmt::format("{} = {}", attribute.name(), value);
    return fmt::format("{}: {} = {}", attribute.name(), lower_case(AttributeProto::AttributeType_Name(type)),
                       value);
  }

  std::string value_text(const AttributeProto& attribute) {
    const auto list = [](const auto& items, auto spell) { return fmt::format("[{}]", listed(items, spell)); };
    const auto tensor = [](const TensorProto& each) { return tensor_text(each, false); };
    const auto graph = [&](const ::onnx::GraphProto& each) { return graph_text(each); };
    switch (attribute.type()) {
      case AttributeProto::FLOAT: return real_attribute_text(attribute.f());
      case AttributeProto::INT: return number_text(attribute.i());
      case AttributeProto::STRING: return string_text(attribute.s());
      case AttributeProto::TENSOR: return tensor(attribute.t());
      case AttributeProto::GRAPH: return graph(attribute.g());
      case AttributeProto::TYPE_PROTO: return type_text(attribute.tp());
      case AttributeProto::FLOATS: return list(attribute.floats(), real_attribute_text);
      case AttributeProto::INTS: return list(attribute.ints(), number_text<std::int64_t>);
      case AttributeProto::STRINGS: return list(attribute.strings(), string_text);
      case AttributeProto::TENSORS: return list(attribute.tensors(), tensor);
      case AttributeProto::GRAPHS: return list(attribute.graphs(), graph);
      case AttributeProto::TYPE_PROTOS: return list(attribute.type_protos(), type_text);
      default:
        throw_unprintable(fmt::format("the attribute '{}' is sparse, or has no type", attribute.name()));
    }
  }

  const SyntaxStyle& style_;
  std::size_t depth_ = 0;
};

}  // namespace

SyntaxStyle style_of(std::string_view text) {
  SyntaxStyle style{.sorts_declarations = !text.empty()};
  std::string openers;
  for (proto::Lexer in(text); !in.at_end(); in.advance()) {
    if (in.at("(") || in.at("<") || in.at("{")) openers += in.token().text;
    if ((in.at(")") || in.at(">") || in.at("}")) && !openers.empty()) openers.pop_back();
    if (in.at("=") && openers.ends_with('(')) style.inputs_with_values.insert(in.previous().value());
  }
  return style;
}

std::string print_syntax(const ::onnx::ModelProto& model, const SyntaxStyle& style) {
  return SyntaxPrinter(style).model_text(model);
}

}  // namespace graphlens::onnx
