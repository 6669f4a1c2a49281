#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/policy/formula_value.h"

/// The small part of Python in which custom ops' shapes and targets' rules are written. What is not known
/// stays unknown through every operation, unless the rest decides the result, as in `False and x`.
namespace graphlens::formula {

/// What may follow a dot. The table in formula.cpp has the same order.
enum class Member : std::uint8_t {
  // Of tensors.
  given,
  constant,
  initializer,
  foldable,
  external,
  used,
  is_input,
  is_output,
  captured,
  rank,
  shape,
  size,
  dtype,
  kind,
  values,
  value,
  producer,
  consumers,
  // Of nodes, and of graphs.
  op,
  domain,
  inputs,
  outputs,
  nodes,
};

std::string_view format_as(Member member);

/// What a formula is about. Its methods may throw `EvaluationError`.
class Subject {
 public:
  virtual ~Subject() = default;
  [[nodiscard]] virtual Value named(std::string_view name) const = 0;
  // A formula reaches these only if its vocabulary `has_more_than_sizes`.
  /// Tells a stated attribute from its default.
  [[nodiscard]] virtual Truth states(std::string_view /*name*/) const { return std::nullopt; }
  [[nodiscard]] virtual Value member(const Object& /*object*/, Member /*member*/) const { return {}; }
  /// An attribute or a port of another node.
  [[nodiscard]] virtual Value part_of(NodeId /*node*/, std::string_view /*name*/) const { return {}; }
  [[nodiscard]] virtual Value dtype_numbered(std::int64_t /*number*/) const { return {}; }
};

struct Vocabulary {
  struct Word {
    std::string name;
    Sort sort = Sort::any;
  };

  std::vector<Word> words;
  /// Whether any other name is allowed too.
  bool is_open = false;
  /// Whether there are floats, texts and members, and not only sizes.
  bool has_more_than_sizes = true;
};

/// The state of one evaluation.
struct Frame {
  const Subject* subject = nullptr;
  /// Of the comprehensions that are under way.
  Values variables;
  /// How many items of lists have been made. Past a limit, further lists are unknown.
  std::size_t work = 0;
};

struct Formula {
  std::function<Value(Frame&)> compute;
  Sort sort = Sort::any;
  /// Whether it gives `inputs` or `outputs`, where one past the end is absent, and not unknown.
  bool lists_ports = false;

  /// Throws `EvaluationError`.
  Value operator()(const Subject& subject) const;
};

/// The error is the end of a sentence that starts with the text.
std::expected<Formula, std::string> parse(std::string_view text, const Vocabulary& vocabulary);

}  // namespace graphlens::formula
