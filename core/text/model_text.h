#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/text/line.h"
#include "core/text/outline.h"
#include "core/text/text_file.h"

namespace graphlens {

/// A name in a model's text: of a value, an op, an attribute, a node, or (as `Part::header`) a graph.
struct Mention {
  Anchor at;
  /// The value that the name resolves to, if any.
  ValueId value;
  TextRange range;

  [[nodiscard]] bool names_value() const { return !at.value.empty(); }
  [[nodiscard]] bool defines_value() const {
    return at.part == Part::output || at.part == Part::graph_input || at.part == Part::initializer;
  }
};

/// Where a model's entities stand in a text that a user reads: its own file, or the text view. Lists of
/// mentions are in the text's order. Any thread may use it.
class ModelText {
 public:
  virtual ~ModelText() = default;

  [[nodiscard]] virtual std::uint32_t line_count() const = 0;
  /// Without its line break.
  [[nodiscard]] virtual std::string line(std::uint32_t number) const = 0;

  /// What to underline; the nearest known place if the entity's own is not.
  [[nodiscard]] virtual TextRange range_of(const Anchor& anchor) const = 0;
  /// With all that lies within it. It may be nowhere, and may end past the end of a line.
  [[nodiscard]] virtual TextRange extent_of(Line line) const = 0;
  /// The innermost node there, or else the innermost graph.
  [[nodiscard]] virtual Anchor scope_at(TextPosition position) const = 0;

  [[nodiscard]] virtual std::vector<Mention> mentions_on(std::uint32_t first_line,
                                                         std::uint32_t last_line) const = 0;
  [[nodiscard]] virtual std::vector<Mention> mentions_of(ValueId value) const = 0;

  [[nodiscard]] std::optional<Mention> mention_at(TextPosition position) const;
};

// Their arguments must outlive the result.
std::unique_ptr<ModelText> listing_of(const Analysis& analysis);
std::unique_ptr<ModelText> source_of(const Analysis& analysis, const TextFile& file, const Outline& outline);

/// Tells which value a name stands for.
class Resolver {
 public:
  explicit Resolver(const Index& index);

  [[nodiscard]] Mention mention(const Anchor& at, const TextRange& range) const;

 private:
  [[nodiscard]] ValueId value_at(const Anchor& at) const;

  const Index* index_;
  std::map<std::pair<GraphId, const Tensor*>, ValueId> by_initializer_;
};

}  // namespace graphlens
