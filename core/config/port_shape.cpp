#include "core/config/port_shape.h"

#include <fmt/format.h>

namespace graphlens {

DeclaredShapes::PortShape read_port_shape(const Entry& port, const OpSchema& schema) {
  const Entry* shape = port.find("shape");
  if (shape == nullptr) return std::nullopt;
  std::vector<Formula> formulas;
  for (const Entry& item : shape->items()) {
    const bool is_number = item.kind == Entry::Kind::integer;
    if (is_number && item.number < 0) item.fail(R"(a size cannot be negative; write "?" for any size)");
    const std::string text = is_number ? std::to_string(item.number) : item.string();
    auto formula = parse_formula(text, schema);
    if (!formula) item.fail(fmt::format("the shape '{}' {}", text, formula.error()));
    formulas.push_back(std::move(*formula));
  }
  return formulas;
}

}  // namespace graphlens
