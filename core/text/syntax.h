#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/model.h"
#include "core/text/outline.h"
#include "core/text/text_file.h"
#include "core/types/type.h"

namespace graphlens {

/// What may be typed at a place.
struct Cursor {
  enum class Wants : std::uint8_t { nothing, op, attribute, value, keyword };

  Wants wants = Wants::nothing;
  /// What has been typed of it; on one line.
  TextRange typed;
  /// The part of that before the cursor, without a quote.
  std::string prefix;
  bool is_in_node = true;
  /// Those of the node. Where an op is wanted, no domain means that the op's spelling will tell it.
  std::optional<std::string> domain;
  std::string op;
  /// The attributes that the node has already, or the keywords to choose from.
  std::vector<std::string> words;
};

/// What editing a model in one text form needs to know of that form. An implementation is stateless, and
/// never destroyed.
class TextSyntax {
 public:
  virtual ~TextSyntax() = default;

  [[nodiscard]] virtual const Dialect& dialect() const = 0;
  /// The model must have been read from this form.
  [[nodiscard]] virtual const Outline& outline_of(const Model& model) const = 0;
  /// Of all versions.
  [[nodiscard]] virtual std::vector<std::string> op_names(std::string_view domain) const;

  /// The text need not parse.
  [[nodiscard]] virtual Cursor cursor_at(const TextFile& file, TextPosition position) const = 0;
  /// The comma, if any, that must go when this item of a list does.
  [[nodiscard]] virtual TextRange separator_of(const TextFile& file, const TextRange& item) const = 0;
  [[nodiscard]] virtual bool is_comment(std::string_view text) const = 0;

  [[nodiscard]] virtual std::string spell_name(std::string_view name) const = 0;
  /// The name by which an input reads the value, before it is spelled.
  [[nodiscard]] virtual std::string spell_read(std::string_view value) const { return std::string(value); }
  [[nodiscard]] virtual std::string spell_op(std::string_view domain, std::string_view op) const = 0;
  [[nodiscard]] virtual std::string spell_attribute(std::string_view name) const = 0;

  // Each is empty if the form has no short way to write it. The fixes that need it are then not offered.
  [[nodiscard]] virtual std::string spell_opset(std::string_view /*domain*/, std::int64_t /*version*/) const {
    return {};
  }
  /// Of a dense tensor with a known dtype and rank.
  [[nodiscard]] virtual std::string spell_type(const DeclaredType& /*type*/) const { return {}; }
  /// A node on one line, to stand just before the one whose text is `next`.
  [[nodiscard]] virtual std::string spell_cast(std::string_view /*input*/, std::string_view /*output*/,
                                               DType /*to*/, std::string_view /*next*/) const {
    return {};
  }
};

}  // namespace graphlens
