#include "frontends/onnx/plugin/values.h"

#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/support/spelling.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/text/terminals.h"

namespace graphlens::onnx::text {
namespace {

using ::onnx::AttributeProto;
using ::onnx::TensorProto;
using ::onnx::TypeProto;
using AttributeType = AttributeProto::AttributeType;

// By the number that ONNX gives the type.
constexpr auto attribute_types = std::to_array<std::string_view>(
    {"undefined", "float", "int", "string", "tensor", "graph", "floats", "ints", "strings", "tensors",
     "graphs", "sparse_tensor", "sparse_tensors", "type_proto", "type_protos"});
static_assert(attribute_types.size() == AttributeProto::AttributeType_ARRAYSIZE);

struct ListType {
  AttributeType list;
  AttributeType element;
};

constexpr auto list_types = std::to_array<ListType>({
    {AttributeProto::FLOATS, AttributeProto::FLOAT},
    {AttributeProto::INTS, AttributeProto::INT},
    {AttributeProto::STRINGS, AttributeProto::STRING},
    {AttributeProto::TENSORS, AttributeProto::TENSOR},
    {AttributeProto::GRAPHS, AttributeProto::GRAPH},
    {AttributeProto::SPARSE_TENSORS, AttributeProto::SPARSE_TENSOR},
    {AttributeProto::TYPE_PROTOS, AttributeProto::TYPE_PROTO},
});

ListType list_type_of(AttributeType type) {
  for (const ListType& pair : list_types) {
    if (pair.list == type || pair.element == type) return pair;
  }
  return {type, type};
}

std::string suggest(std::string_view typed, std::span<const std::string_view> keywords) {
  // The names that NumPy, and our own reports, give these two.
  if (typed == "float32") return "; did you mean 'float'?";
  if (typed == "float64") return "; did you mean 'double'?";
  Speller speller(typed);
  for (const std::string_view keyword : keywords) speller.consider(keyword);
  return did_you_mean(speller);
}

int parse_keyword(Lexer& in, std::span<const std::string_view> keywords, std::string_view what) {
  const auto found = std::ranges::find(keywords, in.token().text);
  if (found == keywords.end()) {
    SyntaxError error = expected(in, what);
    if (in.token().kind == TokenKind::identifier) error.message += suggest(in.token().text, keywords);
    throw Mistake(std::move(error));
  }
  in.advance();
  return static_cast<int>(found - keywords.begin());
}

bool at_container_type(const Lexer& in) {
  return (in.at("seq") || in.at("map") || in.at("optional") || in.at("sparse_tensor") || in.at("opaque")) &&
         in.peek().is("(");
}

bool at_external_data(const Lexer& in) { return in.at("[") && in.peek(2).is(":"); }

void parse_dimension(Lexer& in, ::onnx::TensorShapeProto::Dimension& dimension) {
  if (in.token().is_name()) {
    dimension.set_dim_param(in.advance().value());
  } else if (in.token().kind == TokenKind::integer) {
    dimension.set_dim_value(parse_int64(in));
  } else if (!in.accept("?")) {
    fail_expecting(in, "a dimension (a number, a name or '?')");
  }
}

/// `float` is a scalar, and `float[]` has an unknown rank.
template <class TensorType>
void parse_tensor_type(Lexer& in, TensorType& type) {
  type.set_elem_type(parse_keyword(in, dtype_keywords(), "a type"));
  if (at_external_data(in) || !in.accept("[")) {
    type.mutable_shape();
    return;
  }
  parse_list(in, "]", [&] { parse_dimension(in, *type.mutable_shape()->add_dim()); });
}

/// What stands in the brackets of `opaque()`, `opaque(name)` or `opaque(domain, name)`.
void parse_opaque_type(Lexer& in, TypeProto::Opaque& type) {
  const auto part = [&] {
    return in.token().kind == TokenKind::string ? in.advance().value()
                                                : std::string(parse_word(in, ".", "a name"));
  };
  if (!in.at(")")) type.set_name(part());
  if (!in.accept(",")) return;
  type.set_domain(type.name());
  type.set_name(part());
}

void parse_element(Lexer& in, TensorProto& tensor) {
  switch (tensor.data_type()) {
    case TensorProto::FLOAT:
    case TensorProto::COMPLEX64: tensor.add_float_data(parse_float(in)); break;
    case TensorProto::DOUBLE:
    case TensorProto::COMPLEX128: tensor.add_double_data(parse_double(in)); break;
    case TensorProto::INT64: tensor.add_int64_data(parse_int64(in)); break;
    case TensorProto::UINT32:
    case TensorProto::UINT64: tensor.add_uint64_data(parse_uint64(in)); break;
    case TensorProto::STRING: tensor.add_string_data(parse_string(in)); break;
    case TensorProto::FLOAT16:
    case TensorProto::BFLOAT16:
      if (in.token().kind == TokenKind::real) fail_expecting(in, "the bits of a 16-bit float, as an integer");
      [[fallthrough]];
    default: tensor.add_int32_data(parse_int32(in));
  }
}

void parse_external_data(Lexer& in, TensorProto& tensor) {
  tensor.set_data_location(TensorProto::EXTERNAL);
  parse_list(in, "]", [&] {
    auto& entry = *tensor.add_external_data();
    entry.set_key(parse_string(in));
    expect(in, ":");
    entry.set_value(parse_string(in));
  });
}

class AttributeParser {
 public:
  AttributeParser(Lexer& in, AttributeProto& attribute, SubgraphParser& subgraphs)
      : in_(in), attribute_(attribute), subgraphs_(subgraphs) {}

  void parse() {
    if (in_.accept(":")) {
      attribute_.set_type(
          static_cast<AttributeType>(parse_keyword(in_, attribute_types, "an attribute's type")));
    }
    expect(in_, "=");
    if (in_.accept("@")) {
      attribute_.set_ref_attr_name(parse_attribute_name(in_));
    } else if (in_.accept("[")) {
      parse_elements();
    } else if (!accept_unprinted()) {
      attribute_.set_type(parse_value(attribute_.type(), false));
    }
  }

 private:
  /// ONNX's printer writes nothing for some types, and half the brackets of an empty list of strings.
  bool accept_unprinted() {
    const AttributeType element = list_type_of(attribute_.type()).element;
    if (attribute_.type() == AttributeProto::STRINGS) return in_.accept("]");
    const bool is_unprinted =
        element == AttributeProto::SPARSE_TENSOR || element == AttributeProto::UNDEFINED;
    return attribute_.has_type() && is_unprinted && (in_.at(",") || in_.at(">"));
  }

  void parse_elements() {
    const ListType declared = list_type_of(attribute_.type());
    if (in_.at("]") && (declared.list != attribute_.type() || declared.list == AttributeProto::UNDEFINED)) {
      fail(fmt::format("an empty list needs its type, as in '{}: ints = []'", attribute_.name()),
           {in_.previous().range.begin, in_.token().range.end});
    }
    AttributeType element = declared.element;
    parse_list(in_, "]", [&] { element = parse_value(element, true); });
    attribute_.set_type(list_type_of(element).list);
  }

  /// What the next tokens look like; where that is open to doubt, what is `wanted`.
  [[nodiscard]] AttributeType classify(AttributeType wanted) const {
    const Token& token = in_.token();
    if (token.kind == TokenKind::integer)
      return wanted == AttributeProto::FLOAT ? wanted : AttributeProto::INT;
    if (token.kind == TokenKind::real) return AttributeProto::FLOAT;
    if (!token.is_name()) fail_expecting(in_, "a value");
    if (wanted == AttributeProto::GRAPH) return wanted;
    if (token.kind == TokenKind::string) return AttributeProto::STRING;
    if (at_container_type(in_)) return AttributeProto::TYPE_PROTO;
    if (is_special_real(token.text)) return AttributeProto::FLOAT;
    const Token next = in_.peek();
    if (next.is("(") || next.is("=>")) return AttributeProto::GRAPH;
    if (at_element_type(in_) || next.is("[") || next.is("{")) {
      return wanted == AttributeProto::TENSOR || values_follow_type() ? AttributeProto::TENSOR
                                                                      : AttributeProto::TYPE_PROTO;
    }
    fail_expecting(in_, "a value (a string needs double quotes)");
  }

  [[nodiscard]] bool values_follow_type() const {
    Lexer ahead = in_;
    TypeProto type;
    parse_type(ahead, type);
    return ahead.at("{") || ahead.at("=") || ahead.token().is_name();
  }

  AttributeType parse_value(AttributeType wanted, bool in_list) {
    const AttributeType found = classify(wanted);
    if (wanted != AttributeProto::UNDEFINED && wanted != found) {
      fail(fmt::format("expected a value of type {}, found one of type {}", attribute_types.at(wanted),
                       attribute_types.at(found)),
           in_.token().range);
    }
    if (in_list) {
      append(found);
    } else {
      assign(found);
    }
    return found;
  }

  void assign(AttributeType type) {
    switch (type) {
      case AttributeProto::INT: attribute_.set_i(parse_int64(in_)); break;
      case AttributeProto::FLOAT: attribute_.set_f(parse_float(in_)); break;
      case AttributeProto::STRING: attribute_.set_s(parse_string(in_)); break;
      case AttributeProto::TENSOR: parse_typed_tensor(*attribute_.mutable_t()); break;
      case AttributeProto::GRAPH: subgraphs_.parse_subgraph(*attribute_.mutable_g()); break;
      default: parse_type(in_, *attribute_.mutable_tp());
    }
  }

  void append(AttributeType type) {
    switch (type) {
      case AttributeProto::INT: attribute_.add_ints(parse_int64(in_)); break;
      case AttributeProto::FLOAT: attribute_.add_floats(parse_float(in_)); break;
      case AttributeProto::STRING: attribute_.add_strings(parse_string(in_)); break;
      case AttributeProto::TENSOR: parse_typed_tensor(*attribute_.add_tensors()); break;
      case AttributeProto::GRAPH: subgraphs_.parse_subgraph(*attribute_.add_graphs()); break;
      default: parse_type(in_, *attribute_.add_type_protos());
    }
  }

  void parse_typed_tensor(TensorProto& tensor) {
    const TextPosition begin = in_.token().range.begin;
    TypeProto type;
    parse_type(in_, type);
    const TextRange type_range = in_.range_from(begin);
    tensor.set_name(in_.token().is_name() ? in_.advance().value() : "");
    in_.accept("=");
    parse_tensor(in_, type, type_range, tensor);
  }

  Lexer& in_;
  AttributeProto& attribute_;
  SubgraphParser& subgraphs_;
};

}  // namespace

void parse_type(Lexer& in, TypeProto& type, std::size_t depth) {
  check_nesting(in, depth);
  if (!at_container_type(in)) {
    parse_tensor_type(in, *type.mutable_tensor_type());
    return;
  }
  const Token container = in.advance();
  expect(in, "(");
  if (container.is("seq")) {
    parse_type(in, *type.mutable_sequence_type()->mutable_elem_type(), depth + 1);
  } else if (container.is("optional")) {
    parse_type(in, *type.mutable_optional_type()->mutable_elem_type(), depth + 1);
  } else if (container.is("opaque")) {
    parse_opaque_type(in, *type.mutable_opaque_type());
  } else if (container.is("map")) {
    type.mutable_map_type()->set_key_type(parse_keyword(in, dtype_keywords(), "the type of the map's keys"));
    expect(in, ",");
    parse_type(in, *type.mutable_map_type()->mutable_value_type(), depth + 1);
  } else {
    parse_tensor_type(in, *type.mutable_sparse_tensor_type());
  }
  expect(in, ")");
}

void parse_tensor(Lexer& in, const TypeProto& type, TextRange type_range, TensorProto& tensor) {
  const auto& dims = type.tensor_type().shape().dim();
  if (!type.tensor_type().has_shape() ||
      !std::ranges::all_of(dims, [](auto& dim) { return dim.has_dim_value(); })) {
    fail("a tensor with values needs a type whose dimensions are all numbers", type_range);
  }
  tensor.set_data_type(type.tensor_type().elem_type());
  for (const auto& dim : dims) tensor.add_dims(dim.dim_value());

  if (in.accept("{")) {
    parse_list(in, "}", [&] { parse_element(in, tensor); });
  } else if (in.accept("[")) {
    parse_external_data(in, tensor);
  } else if (!in.accept("...") && tensor.data_type() == TensorProto::STRING) {
    // ONNX's printer writes `...` for values that it cannot print, and a lone brace for no strings.
    in.accept("}");
  }
}

std::string parse_attribute_name(Lexer& in) {
  if (in.token().kind == TokenKind::string) return in.advance().value();
  return std::string(parse_word(in, "-./", "an attribute's name"));
}

void parse_attribute_value(Lexer& in, AttributeProto& attribute, SubgraphParser& subgraphs) {
  AttributeParser(in, attribute, subgraphs).parse();
}

}  // namespace graphlens::onnx::text
