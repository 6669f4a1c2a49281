#include "core/policy/target_rule.h"

#include <fmt/format.h>

namespace graphlens {

std::expected<MessageTemplate, std::string> MessageTemplate::parse(std::string_view text,
                                                                   const formula::Vocabulary& vocabulary) {
  MessageTemplate result;
  while (true) {
    const std::size_t open = text.find('{');
    result.texts_.emplace_back(text.substr(0, open));
    if (open == std::string_view::npos) return result;
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos) return std::unexpected("has a '{' that is not closed");
    auto parsed = formula::parse(text.substr(open + 1, close - open - 1), vocabulary);
    if (!parsed) return std::unexpected(fmt::format("has a formula that {}", parsed.error()));
    result.formulas_.push_back(std::move(*parsed));
    text.remove_prefix(close + 1);
  }
}

std::string MessageTemplate::fill(const formula::Subject& subject) const {
  std::string message;
  for (std::size_t i = 0; i < texts_.size(); ++i) {
    message += texts_[i];
    if (i < formulas_.size()) message += to_string(formulas_[i](subject));
  }
  return message;
}

std::string format_as(const TargetRule::Op& op) {
  return op.domain.empty() ? op.name : op.domain + "::" + op.name;
}

}  // namespace graphlens
