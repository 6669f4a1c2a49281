#pragma once

#include <array>
#include <cstdint>
#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include "core/policy/formula.h"

namespace graphlens {

/// A text with formulas in braces.
class MessageTemplate {
 public:
  /// The error is the end of a sentence that starts with the text.
  static std::expected<MessageTemplate, std::string> parse(std::string_view text,
                                                           const formula::Vocabulary& vocabulary);
  /// Throws `formula::EvaluationError`.
  [[nodiscard]] std::string fill(const formula::Subject& subject) const;

 private:
  /// Before, between and after the formulas.
  std::vector<std::string> texts_;
  std::vector<formula::Formula> formulas_;
};

/// A limit of a target that its table of ops cannot state.
struct TargetRule {
  enum class Effect : std::uint8_t { refuses, changes, accepts, falls_back };
  static constexpr auto effect_names =
      std::to_array<std::string_view>({"refuses", "changes", "accepts", "falls-back"});

  struct Op {
    static constexpr std::string_view any = "*";

    std::string domain;
    std::string name;
  };

  std::string name;
  std::vector<Op> ops;
  Effect effect = Effect::refuses;
  formula::Formula condition;
  /// The end of a sentence that starts with "it".
  MessageTemplate message;
  /// The attribute or port to underline, or empty.
  std::string at;
  // For `explain`.
  std::string condition_text;
  std::string explanation;
  std::string cure;
  /// "FILE:LINE"
  std::string origin;
};

/// "Conv", "com.microsoft::Attention"
std::string format_as(const TargetRule::Op& op);

}  // namespace graphlens
