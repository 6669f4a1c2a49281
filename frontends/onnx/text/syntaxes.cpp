#include "frontends/onnx/text/syntaxes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "core/text/model_speller.h"
#include "frontends/onnx/contrib/catalogue.h"
#include "frontends/onnx/dialect.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/ops/catalogue.h"
#include "frontends/onnx/plugin.h"
#include "frontends/onnx/text/cursors.h"
#include "frontends/onnx/writer/writer.h"
#include "frontends/protobuf/text_syntax.h"

namespace graphlens::onnx::text {
namespace {

using proto::in_quotes;

template <class Base>
class OnnxSyntax : public Base, public ModelSpeller {
 public:
  using Base::Base;

  [[nodiscard]] const Dialect& dialect() const final { return onnx::dialect(); }

  [[nodiscard]] std::vector<std::string> op_names(std::string_view domain) const final {
    std::set<std::string_view> names(std::from_range, standard_op_names(domain));
    for (const std::string_view name : runtime_op_names(domain)) names.emplace(name);
    return std::vector<std::string>(names.begin(), names.end());
  }

  [[nodiscard]] std::string spell_model(const Model& model, std::string_view original) const final {
    return text_in_place_of(model, original);
  }
};

/// In its strings, a backslash only protects the next character.
class OwnSyntax final : public OnnxSyntax<proto::TokenSyntax> {
 public:
  [[nodiscard]] Cursor cursor_at(const TextFile& file, TextPosition position) const override {
    return cursor_in_own_syntax(file, position);
  }

  [[nodiscard]] std::string spell_name(std::string_view name) const override {
    const Token token = Lexer(name).token();
    return token.kind == TokenKind::identifier && token.is(name) ? std::string(name) : in_quotes(name, "\n");
  }

  [[nodiscard]] std::string spell_op(std::string_view domain, std::string_view op) const override {
    return fmt::format("{}{}{}", domain, domain.empty() ? "" : ".", op);
  }

  [[nodiscard]] std::string spell_attribute(std::string_view name) const override {
    return std::string(name);
  }

  [[nodiscard]] std::string spell_opset(std::string_view domain, std::int64_t version) const override {
    return fmt::format("{}: {}", in_quotes(domain, "\n"), version);
  }

  [[nodiscard]] std::string spell_type(const DeclaredType& type) const override {
    std::string text(dtype_keywords()[code_of(type.dtype)]);
    if (type.dims.empty()) return text;
    const auto spell_dim = [this](const DeclaredDim& dim) {
      if (dim.size) return fmt::to_string(*dim.size);
      return dim.symbol.empty() ? std::string("?") : spell_name(dim.symbol.text());
    };
    return fmt::format("{}[{}]", text, fmt::join(std::views::transform(type.dims, spell_dim), ", "));
  }

  [[nodiscard]] std::string spell_cast(std::string_view input, std::string_view output, DType to,
                                       std::string_view /*next*/) const override {
    return fmt::format("{} = Cast<to = {}>({})", spell_name(output), code_of(to), spell_name(input));
  }
};

class TextprotoSyntax final : public OnnxSyntax<proto::TextprotoSyntax> {
 public:
  TextprotoSyntax()
      : OnnxSyntax(*plugin().model_message(), {.node = "NodeProto",
                                               .op = "op_type",
                                               .domain = "domain",
                                               .attribute = "attribute",
                                               .attribute_name = "name",
                                               .value_holders = {"output", "value_info"}}) {}

  [[nodiscard]] std::string spell_opset(std::string_view domain, std::int64_t version) const override {
    return fmt::format("{{ domain: {} version: {} }}", spell_name(domain), version);
  }

  [[nodiscard]] std::string spell_type(const DeclaredType& type) const override {
    std::string dims;
    for (const DeclaredDim& dim : type.dims) {
      if (dim.size) {
        dims += fmt::format("dim {{ dim_value: {} }} ", *dim.size);
      } else {
        dims += dim.symbol.empty() ? "dim {} "
                                   : fmt::format("dim {{ dim_param: {} }} ", spell_name(dim.symbol.text()));
      }
    }
    return fmt::format("type {{ tensor_type {{ elem_type: {} shape {{ {}}} }} }}", code_of(type.dtype), dims);
  }

  [[nodiscard]] std::string spell_cast(std::string_view input, std::string_view output, DType to,
                                       std::string_view next) const override {
    const std::string node = fmt::format(
        R"({{ input: {} output: {} op_type: "Cast" attribute {{ name: "to" i: {} type: INT }} }})",
        spell_name(input), spell_name(output), code_of(to));
    // Within `node: [...]`, a node does not start with its field's name.
    return next.starts_with("node") ? "node " + node : node + ',';
  }
};

}  // namespace

const TextSyntax& own_syntax() {
  static const OwnSyntax instance;
  return instance;
}

const TextSyntax& textproto_syntax() {
  static const TextprotoSyntax instance;
  return instance;
}

}  // namespace graphlens::onnx::text
