#include "core/policy/formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>

#include "core/ops/context.h"
#include "core/support/spelling.h"

namespace graphlens {
namespace {

/// This also bounds the depth of recursion.
constexpr std::size_t longest_formula = 200;

using Term = std::function<Dim(const OpContext&)>;
using Operator = Dim (*)(const Dim&, const Dim&);

struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Term combine(Operator apply, Term left, Term right) {
  return [=, left = std::move(left), right = std::move(right)](const OpContext& op) {
    return apply(left(op), right(op));
  };
}

Formula slice_of(std::size_t slot, std::optional<std::int64_t> from, std::optional<std::int64_t> to) {
  return [=](const OpContext& op) -> Shape {
    const Shape& shape = op.shape(slot);
    if (!shape) return std::nullopt;
    const std::int64_t rank = std::ssize(*shape);
    const auto bound = [&](std::int64_t axis) {
      return shape->begin() + std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
    };
    const auto first = bound(from.value_or(0));
    return Dims(first, std::max(first, bound(to.value_or(rank))));
  };
}

class Parser {
 public:
  Parser(std::string_view text, const OpSchema& schema) : rest_(text), schema_(&schema) {}

  Formula parse() {
    const std::string_view whole = rest_;
    Formula formula = slice();
    if (!formula) {
      rest_ = whole;
      formula = [term = sum()](const OpContext& op) { return Shape(Dims{term(op)}); };
    }
    if (!at_end()) fail("the end");
    return formula;
  }

 private:
  [[noreturn]] void fail(std::string_view wanted) const {
    if (rest_.empty()) throw Malformed(fmt::format("ends where {} should follow", wanted));
    throw Malformed(fmt::format("has '{}' where {} should be", rest_, wanted));
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  bool at_end() {
    skip_spaces();
    return rest_.empty();
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("'{}'", token));
  }

  std::optional<std::int64_t> number() {
    skip_spaces();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) return std::nullopt;
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return value;
  }

  std::string_view word() {
    skip_spaces();
    const auto* end =
        std::ranges::find_if_not(rest_, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    const std::string_view found(rest_.begin(), end);
    rest_.remove_prefix(found.size());
    return found;
  }

  [[nodiscard]] std::optional<std::size_t> input_named(std::string_view name) const {
    const auto found = std::ranges::find(schema_->inputs, name, &Port::name);
    if (found == schema_->inputs.end()) return std::nullopt;
    return static_cast<std::size_t>(found - schema_->inputs.begin());
  }

  /// Empty if the text is not of this form.
  Formula slice() {
    const auto slot = input_named(word());
    if (!slot) return {};
    if (at_end()) return slice_of(*slot, std::nullopt, std::nullopt);
    if (!accept("[")) return {};
    const auto from = number();
    if (!accept(":")) return {};
    const auto to = number();
    expect("]");
    return slice_of(*slot, from, to);
  }

  Term sum() {
    Term term = product();
    while (true) {
      Operator apply = nullptr;
      if (accept("+")) {
        apply = operator+;
      } else if (accept("-")) {
        apply = operator-;
      } else {
        return term;
      }
      term = combine(apply, std::move(term), product());
    }
  }

  Term product() {
    Term term = factor();
    while (true) {
      Operator apply = nullptr;
      if (accept("*")) {
        apply = operator*;
      } else if (accept("//")) {
        apply = floor_div;
      } else if (accept("%")) {
        apply = floor_mod;
      } else {
        return term;
      }
      term = combine(apply, std::move(term), factor());
    }
  }

  Term factor() {
    if (accept("?")) return [](const OpContext&) { return Dim(); };
    if (const auto value = number()) return [size = *value](const OpContext&) { return Dim(size); };
    if (accept("(")) {
      Term inner = sum();
      expect(")");
      return inner;
    }
    const std::string_view name = word();
    if (name.empty()) fail("a number or a name");
    if (const auto slot = input_named(name)) return dimension(*slot);
    if (const AttributeSchema* attribute = schema_->attribute(name)) return value_of(*attribute);
    if (name == "min") return call(min);
    if (name == "max") return call(max);
    fail_unknown(name);
  }

  Term call(Operator apply) {
    expect("(");
    Term left = sum();
    expect(",");
    Term right = sum();
    expect(")");
    return combine(apply, std::move(left), std::move(right));
  }

  std::int64_t subscript() {
    expect("[");
    const auto position = number();
    if (!position) fail("a number");
    expect("]");
    return *position;
  }

  Term dimension(std::size_t slot) {
    return [slot, axis = subscript()](const OpContext& op) { return op.dim(slot, axis); };
  }

  Term value_of(const AttributeSchema& attribute) {
    if (attribute.type.kind != AttributeKind::integer) {
      throw Malformed(fmt::format("uses the attribute '{}', which holds no integers", attribute.name));
    }
    return [name = attribute.name, position = attribute.type.is_list ? subscript() : 0](const OpContext& op) {
      const Attribute* found = op.attribute(name);
      if (found == nullptr) return Dim();
      const auto values = found->integers();
      const std::int64_t at = position < 0 ? position + std::ssize(values) : position;
      return at >= 0 && at < std::ssize(values) ? Dim(values[static_cast<std::size_t>(at)]) : Dim();
    };
  }

  [[noreturn]] void fail_unknown(std::string_view name) const {
    Speller speller(name);
    for (const Port& port : schema_->inputs) speller.consider(port.name);
    for (const AttributeSchema& attribute : schema_->attributes) speller.consider(attribute.name);
    throw Malformed(
        fmt::format("uses '{}', which is no input or attribute of the op{}", name, did_you_mean(speller)));
  }

  std::string_view rest_;
  const OpSchema* schema_;
};

}  // namespace

std::expected<Formula, std::string> parse_formula(std::string_view text, const OpSchema& schema) {
  if (text.size() > longest_formula) {
    return std::unexpected(fmt::format("is longer than {} characters", longest_formula));
  }
  try {
    return Parser(text, schema).parse();
  } catch (const Malformed& error) {
    return std::unexpected(error.what());
  }
}

}  // namespace graphlens
