#include "core/policy/shape_formula.h"

#include <algorithm>

#include "core/ops/context.h"
#include "core/policy/formula.h"

namespace graphlens {
namespace {

/// An input stands for its dimensions.
class ShapeSubject final : public formula::Subject {
 public:
  explicit ShapeSubject(const OpContext& op) : op_(&op) {}

  [[nodiscard]] formula::Value named(std::string_view name) const override {
    const auto& ports = op_->schema().inputs;
    if (const auto port = std::ranges::find(ports, name, &Port::name); port != ports.end()) {
      const Shape& shape = op_->shape(static_cast<std::size_t>(port - ports.begin()));
      return shape ? formula::list_of(*shape) : formula::Value();
    }
    const auto numbers = op_->integers(name);
    if (op_->schema().attribute(name)->type.is_list)
      return numbers ? formula::list_of(Dims(std::from_range, *numbers)) : formula::Value();
    return numbers && !numbers->empty() ? Dim(numbers->front()) : Dim();
  }

 private:
  const OpContext* op_;
};

Shape dims_of(const formula::Value& value) {
  if (const Dim* dim = value.as<Dim>()) return Dims{*dim};
  const auto* list = value.as<formula::List>();
  if (list == nullptr) return std::nullopt;
  Dims dims;
  for (const formula::Value& item : **list)
    dims.push_back(item.as<Dim>() != nullptr ? *item.as<Dim>() : Dim());
  return dims;
}

}  // namespace

std::expected<ShapeFormula, std::string> parse_shape_formula(std::string_view text, const OpSchema& schema) {
  using formula::Sort;
  formula::Vocabulary vocabulary{.has_more_than_sizes = false};
  for (const Port& port : schema.inputs) vocabulary.words.emplace_back(port.name, Sort::list);
  for (const AttributeSchema& attribute : schema.attributes) {
    if (attribute.type.kind == AttributeKind::integer)
      vocabulary.words.emplace_back(attribute.name, attribute.type.is_list ? Sort::list : Sort::number);
  }
  return formula::parse(text, vocabulary).transform([](formula::Formula parsed) -> ShapeFormula {
    return [parsed = std::move(parsed)](const OpContext& op) -> Shape {
      try {
        return dims_of(parsed(ShapeSubject(op)));
      } catch (const formula::EvaluationError& mistake) {
        op.fail(Code::shape_mismatch, {}, "is declared with a shape that {}", mistake.what());
      }
    };
  });
}

}  // namespace graphlens
