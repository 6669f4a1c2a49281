#include "core/policy/formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <initializer_list>
#include <utility>

#include "core/policy/formula_functions.h"
#include "core/support/parsing.h"
#include "core/support/spelling.h"

namespace graphlens::formula {
namespace {

// These two bound the depth of recursion.
constexpr std::size_t longest_formula = 2000;
constexpr int deepest_nesting = 32;
constexpr std::size_t most_work = 8 * longest_list;

constexpr std::string_view blanks = " \t\r\n";
constexpr auto keywords =
    std::to_array<std::string_view>({"and", "or", "not", "in", "is", "if", "else", "for"});

struct MemberName {
  std::string_view name;
  Sort sort = Sort::number;
};

constexpr auto member_names = std::to_array<MemberName>({{"given"},
                                                         {"constant"},
                                                         {"initializer"},
                                                         {"foldable"},
                                                         {"external"},
                                                         {"used"},
                                                         {"is_input"},
                                                         {"is_output"},
                                                         {"captured"},
                                                         {"rank"},
                                                         {"shape", Sort::list},
                                                         {"size"},
                                                         {"dtype", Sort::text},
                                                         {"kind", Sort::text},
                                                         {"values", Sort::list},
                                                         {"value", Sort::any},
                                                         {"producer", Sort::object},
                                                         {"consumers", Sort::list},
                                                         {"op", Sort::text},
                                                         {"domain", Sort::text},
                                                         {"inputs", Sort::list},
                                                         {"outputs", Sort::list},
                                                         {"nodes", Sort::list}});
static_assert(member_names.size() == std::to_underlying(Member::nodes) + 1);

bool is_word_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

/// Counts a list towards the frame's work.
Value charged(Frame& frame, Value value) {
  const List* list = value.as<List>();
  if (list == nullptr) return value;
  frame.work += (*list)->size();
  return frame.work > most_work ? Value() : std::move(value);
}

Value member_of_none(Member member) {
  if (member <= Member::captured) return from_truth(false);
  return member <= Member::kind || member == Member::value ? Value() : Value(None());
}

/// An attribute answers as a constant input would, so that one rule serves an op at every opset.
Value member_of(const Subject& subject, const Value& whole, Member member) {
  if (whole.is_unknown()) return {};
  if (whole.is_none()) return member_of_none(member);
  if (const auto* object = whole.as<Object>()) return subject.member(*object, member);
  if (member <= Member::foldable) return from_truth(true);
  if (member == Member::external) return from_truth(false);
  Value list = sort_of(whole) == Sort::list ? whole : list_of(Values{whole});
  const Values& items = **list.as<List>();
  if (member == Member::values) return list;
  if (member == Member::size) return from_size(items.size());
  if (member == Member::value) return items.size() == 1 ? items.front() : Value();
  throw EvaluationError(fmt::format("asks for the '{}' of {}", member, sort_of(whole)));
}

/// A tensor is subscripted as its shape.
Value as_sequence(const Subject& subject, const Value& whole) {
  const auto* object = whole.as<Object>();
  return object != nullptr ? subject.member(*object, Member::shape) : whole;
}

Value subscripted(const Subject& subject, const Value& whole, const Value& key) {
  const auto* name = key.as<std::string_view>();
  if (name == nullptr) return item_at(as_sequence(subject, whole), key);
  if (sort_of(whole) == Sort::any) return {};
  const auto* node = std::get_if<NodeId>(whole.as<Object>());
  if (node == nullptr)
    throw EvaluationError(fmt::format("looks up '{}' in something other than a node", *name));
  return subject.part_of(*node, *name);
}

Formula literal(Value value) {
  const Sort sort = sort_of(value);
  return {[value = std::move(value)](Frame&) { return value; }, sort};
}

Formula combined(Arithmetic operation, Formula left, Formula right) {
  const Sort sort = sort_after(operation, left.sort, right.sort);
  return {[=, left = std::move(left.compute), right = std::move(right.compute)](Frame& frame) {
            const Value first = left(frame);
            return charged(frame, compute(operation, first, right(frame)));
          },
          sort};
}

/// `or` is decided by a true operand, and `and` by a false one.
Formula connected(bool deciding, std::vector<Formula> operands) {
  if (operands.size() == 1) return std::move(operands.front());
  return {[=, operands = std::move(operands)](Frame& frame) {
            Truth result = !deciding;
            for (const Formula& operand : operands) {
              const Truth truth = truth_of(operand.compute(frame));
              if (truth == deciding) return from_truth(deciding);
              if (!truth) result = std::nullopt;
            }
            return from_truth(result);
          },
          Sort::number};
}

Values computed(const std::vector<Formula>& formulas, Frame& frame) {
  Values values;
  for (const Formula& formula : formulas) values.push_back(formula.compute(frame));
  return values;
}

struct Comprehension {
  Formula element;
  std::size_t variable_count = 0;
  Formula source;
  Formula filter;

  void bind(Frame& frame, const Value& item) const {
    if (variable_count == 1) return frame.variables.push_back(item);
    const Values* parts = items_of(item);
    if (parts != nullptr && parts->size() != variable_count)
      throw EvaluationError(fmt::format("unpacks {} items into {} names", parts->size(), variable_count));
    frame.variables.append_range(parts != nullptr ? *parts : Values(variable_count));
  }

  Value operator()(Frame& frame) const {
    const Value list = charged(frame, source.compute(frame));
    const Values* items = items_of(list);
    if (items == nullptr) return {};
    Values results;
    for (const Value& item : *items) {
      bind(frame, item);
      const Truth is_kept = truth_of(filter.compute(frame));
      if (is_kept == true) results.push_back(element.compute(frame));
      frame.variables.resize(frame.variables.size() - variable_count);
      if (!is_kept || frame.work > most_work) return {};
    }
    return list_of(std::move(results));
  }
};

class Parser {
 public:
  Parser(std::string_view text, const Vocabulary& vocabulary) : rest_(text), vocabulary_(&vocabulary) {}

  Formula parse() {
    Formula formula = expression();
    skip_blanks();
    if (!rest_.empty()) fail("the end");
    return formula;
  }

 private:
  [[noreturn]] void fail(std::string_view wanted) const {
    constexpr std::size_t most_shown = 30;
    if (rest_.empty()) throw EvaluationError(fmt::format("ends where {} should follow", wanted));
    throw EvaluationError(fmt::format("has '{}' where {} should be",
                                      rest_.substr(0, std::min(most_shown, rest_.find('\n'))), wanted));
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks), rest_.size())); }

  std::string_view next_word() {
    skip_blanks();
    return {rest_.begin(), std::ranges::find_if_not(rest_, is_word_character)};
  }

  bool is_next(std::string_view token) {
    const std::string_view word = next_word();
    return word.empty() ? rest_.starts_with(token) : word == token;
  }

  bool accept(std::string_view token) {
    if (!is_next(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  bool accept_all(std::initializer_list<std::string_view> tokens) {
    const std::string_view before = rest_;
    if (std::ranges::all_of(tokens, [&](std::string_view token) { return accept(token); })) return true;
    rest_ = before;
    return false;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("'{}'", token));
  }

  std::string_view name(std::string_view wanted) {
    const std::string_view word = next_word();
    if (word.empty() || std::ranges::contains(keywords, word)) fail(wanted);
    rest_.remove_prefix(word.size());
    return word;
  }

  Formula nested(Formula (Parser::*part)()) {
    if (++depth_ > deepest_nesting)
      throw EvaluationError(fmt::format("is nested over {} deep", deepest_nesting));
    Formula formula = (this->*part)();
    --depth_;
    return formula;
  }

  Formula expression() { return nested(&Parser::conditional); }

  Formula conditional() {
    Formula first = disjunction();
    if (!accept("if")) return first;
    Formula test = disjunction();
    expect("else");
    Formula second = expression();
    const Sort sort = first.sort == second.sort ? first.sort : Sort::any;
    return {[first = std::move(first), test = std::move(test), second = std::move(second)](Frame& frame) {
              const Truth truth = truth_of(test.compute(frame));
              return truth ? (*truth ? first : second).compute(frame) : Value();
            },
            sort};
  }

  std::vector<Formula> series(Formula (Parser::*part)(), std::string_view separator) {
    std::vector<Formula> parts;
    parts.push_back((this->*part)());
    while (accept(separator)) parts.push_back((this->*part)());
    return parts;
  }

  Formula disjunction() { return connected(true, series(&Parser::conjunction, "or")); }
  Formula conjunction() { return connected(false, series(&Parser::inversion, "and")); }

  Formula inversion() {
    if (!accept("not")) return comparisons();
    return {[operand = nested(&Parser::inversion)](Frame& frame) {
              return from_truth(truth_of(operand.compute(frame)).transform(std::logical_not()));
            },
            Sort::number};
  }

  std::optional<Comparison> comparison() {
    using enum Comparison;
    if (accept_all({"not", "in"})) return not_in;
    if (accept_all({"is", "not"})) return unequal;
    constexpr auto signs = std::to_array<std::pair<std::string_view, Comparison>>({{"==", equal},
                                                                                   {"!=", unequal},
                                                                                   {"<=", at_most},
                                                                                   {">=", at_least},
                                                                                   {"<", less},
                                                                                   {">", greater},
                                                                                   {"in", in},
                                                                                   {"is", equal}});
    for (const auto& [sign, meaning] : signs) {
      if (accept(sign)) return meaning;
    }
    return std::nullopt;
  }

  Formula comparisons() {
    Formula left = sum();
    std::vector<Formula> links;
    while (const auto kind = comparison()) {
      Formula right = sum();
      expect_comparable(*kind, left.sort, right.sort);
      // The middle of a chain is in two links, and copying it would double the size at each level.
      const auto shared = std::make_shared<const Formula>(std::move(right));
      links.push_back({[kind = *kind, first = std::move(left), shared](Frame& frame) {
                         if (++frame.work > most_work) return Value();
                         const Value value = first.compute(frame);
                         return from_truth(compare(kind, value, shared->compute(frame)));
                       },
                       Sort::number});
      left = {[shared](Frame& frame) { return shared->compute(frame); }, shared->sort};
    }
    return links.empty() ? std::move(left) : connected(false, std::move(links));
  }

  Formula sum() {
    Formula formula = product();
    while (is_next("+") || is_next("-")) {
      const Arithmetic operation = rest_.front() == '+' ? Arithmetic::add : Arithmetic::subtract;
      rest_.remove_prefix(1);
      formula = combined(operation, std::move(formula), product());
    }
    return formula;
  }

  std::optional<Arithmetic> product_sign() {
    if (accept("*")) return Arithmetic::multiply;
    if (accept("//")) return Arithmetic::floor_divide;
    if (accept("%")) return Arithmetic::modulo;
    if (vocabulary_->has_more_than_sizes && accept("/")) return Arithmetic::divide;
    return std::nullopt;
  }

  Formula product() {
    Formula formula = factor();
    while (const auto operation = product_sign())
      formula = combined(*operation, std::move(formula), factor());
    return formula;
  }

  Formula factor() {
    if (accept("-")) return combined(Arithmetic::subtract, literal(Dim(0)), nested(&Parser::factor));
    Formula formula = atom();
    while (true) {
      if (accept("[")) {
        formula = subscript(std::move(formula));
      } else if (vocabulary_->has_more_than_sizes && accept(".")) {
        formula = member(std::move(formula));
      } else {
        return formula;
      }
    }
  }

  Formula member(Formula whole) {
    const std::string_view word = name("a name");
    const auto* found = std::ranges::find(member_names, word, &MemberName::name);
    if (found == member_names.end()) {
      Speller speller(word);
      for (const MemberName& known : member_names) speller.consider(known.name);
      throw EvaluationError(
          fmt::format("uses '.{}', which no tensor, node or graph has{}", word, did_you_mean(speller)));
    }
    return {
        [whole = std::move(whole), which = static_cast<Member>(found - member_names.begin())](Frame& frame) {
          return charged(frame, member_of(*frame.subject, whole.compute(frame), which));
        },
        found->sort, word == "inputs" || word == "outputs"};
  }

  Formula bound() { return is_next(":") || is_next("]") ? literal(None()) : expression(); }

  Formula subscript(Formula whole) {
    if (whole.sort == Sort::number || whole.sort == Sort::text)
      throw EvaluationError(fmt::format("uses {} as a list", whole.sort));
    if (is_next("]")) fail("a position");
    std::vector<Formula> parts;
    parts.push_back(std::move(whole));
    parts.push_back(bound());
    while (parts.size() < 4 && accept(":")) parts.push_back(bound());
    expect("]");
    if (parts.size() == 2) {
      return {[parts = std::move(parts)](Frame& frame) {
        const Values values = computed(parts, frame);
        const auto* ports = parts[0].lists_ports ? values[0].as<List>() : nullptr;
        if (ports != nullptr && integer_of(values[1]) >= std::ssize(**ports)) return Value(None());
        return subscripted(*frame.subject, values[0], values[1]);
      }};
    }
    parts.resize(4, literal(None()));
    return {[parts = std::move(parts)](Frame& frame) {
              const Values values = computed(parts, frame);
              return charged(
                  frame, slice_of(as_sequence(*frame.subject, values[0]), values[1], values[2], values[3]));
            },
            Sort::list};
  }

  Formula number() {
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    // Attributes are float32, and `alpha == 0.01` should hold of one.
    float real = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), real);
    if (vocabulary_->has_more_than_sizes && error == std::errc() && end != digits.end()) {
      rest_ = {end, rest_.end()};
      return literal(double{real});
    }
    const auto integer = parse_number<std::int64_t>(digits);
    if (!integer) fail("a number of at most 63 bits");
    rest_.remove_prefix(digits.size());
    return literal(Dim(*integer));
  }

  Formula text() {
    const std::size_t end = rest_.find(rest_.front(), 1);
    if (end == std::string_view::npos) throw EvaluationError("has a quote that is not closed");
    auto held = std::make_shared<const std::string>(rest_.substr(1, end - 1));
    rest_.remove_prefix(end + 1);
    return {[held = std::move(held)](Frame&) { return Value(std::string_view(*held)); }, Sort::text};
  }

  /// What follows the `for` of the brackets that have just been opened, if they have one.
  [[nodiscard]] std::optional<std::string_view> clause_ahead() const {
    int depth = 0;
    for (std::size_t at = 0; at < rest_.size() && depth >= 0; ++at) {
      const char c = rest_[at];
      if (c == '\'' || c == '"') at = std::min(rest_.find(c, at + 1), rest_.size());
      if (c == '(' || c == '[') ++depth;
      if (c == ')' || c == ']') --depth;
      if (!is_word_character(static_cast<unsigned char>(c))) continue;
      const auto* end = std::ranges::find_if_not(rest_.substr(at), is_word_character);
      const std::string_view word(rest_.begin() + at, end);
      if (depth == 0 && word == "for") return std::string_view(end, rest_.end());
      at += word.size() - 1;
    }
    return std::nullopt;
  }

  /// The clause is read first, since it names the variables of the element before it.
  Formula comprehension(std::string_view clause) {
    const std::string_view start = std::exchange(rest_, clause);
    std::vector<std::string_view> names{name("a name")};
    while (accept(",")) names.push_back(name("a name"));
    expect("in");
    Comprehension result{.variable_count = names.size(), .source = nested(&Parser::disjunction)};
    if (result.source.sort != Sort::any && result.source.sort != Sort::list)
      throw EvaluationError(fmt::format("uses {} as a list", result.source.sort));
    variables_.append_range(names);
    result.filter = accept("if") ? nested(&Parser::disjunction) : literal(from_truth(true));
    const std::string_view end = std::exchange(rest_, start);
    result.element = expression();
    expect("for");
    variables_.resize(variables_.size() - names.size());
    rest_ = end;
    return {std::move(result), Sort::list};
  }

  std::vector<Formula> items_until(std::string_view closer) {
    std::vector<Formula> items;
    while (!is_next(closer)) {
      items.push_back(expression());
      if (!accept(",")) break;
    }
    return items;
  }

  Formula bracketed(std::string_view closer) {
    Formula formula;
    if (const auto clause = clause_ahead()) {
      formula = comprehension(*clause);
    } else if (auto items = items_until(closer); items.size() == 1 && closer == ")") {
      formula = std::move(items.front());
    } else {
      formula = {[items = std::move(items)](Frame& frame) { return list_of(computed(items, frame)); },
                 Sort::list};
    }
    expect(closer);
    return formula;
  }

  Formula atom() {
    if (accept("?")) return {[](Frame&) { return Value(Dim()); }, Sort::number};
    if (accept("(")) return bracketed(")");
    if (accept("[")) return bracketed("]");
    if (vocabulary_->has_more_than_sizes && (is_next("'") || is_next("\""))) return text();
    if (!rest_.empty() && std::isdigit(static_cast<unsigned char>(rest_.front())) != 0) return number();
    if (accept("None")) return literal(None());
    if (accept("True")) return literal(from_truth(true));
    if (accept("False")) return literal(from_truth(false));
    const std::string_view word = name("a number or a name");
    return accept("(") ? call(word) : reference(word);
  }

  Formula call(std::string_view word) {
    std::vector<Formula> arguments;
    if (const auto clause = clause_ahead()) {
      arguments.push_back(comprehension(*clause));
    } else {
      arguments = items_until(")");
    }
    expect(")");
    if (word == "dtype_of" && vocabulary_->has_more_than_sizes && arguments.size() == 1) {
      return {[code = std::move(arguments.front())](Frame& frame) {
                const auto numbered = integer_of(code.compute(frame));
                return numbered ? frame.subject->dtype_numbered(*numbered) : Value();
              },
              Sort::text};
    }
    const Builtin& function = function_named(word);
    if (arguments.size() < function.least_arguments || arguments.size() > function.most_arguments)
      throw EvaluationError(fmt::format("gives {}() {} arguments", word, arguments.size()));
    return {[apply = function.call, arguments = std::move(arguments)](Frame& frame) {
              return charged(frame, apply(computed(arguments, frame)));
            },
            function.result};
  }

  static const Builtin& function_named(std::string_view word) {
    Speller speller(word);
    for (const Builtin& function : builtins()) {
      if (function.name == word) return function;
      speller.consider(function.name);
    }
    throw EvaluationError(fmt::format("calls '{}', which is no function{}", word, did_you_mean(speller)));
  }

  Formula reference(std::string_view word) {
    if (const auto bound_here = std::ranges::find_last(variables_, word); !bound_here.empty())
      return {[slot = variables_.size() - bound_here.size()](Frame& frame) { return frame.variables[slot]; }};
    const Sort sort = sort_of_word(word);
    if (vocabulary_->has_more_than_sizes && accept_all({".", "given"})) {
      return {[key = std::string(word)](Frame& frame) { return from_truth(frame.subject->states(key)); },
              Sort::number};
    }
    return {[key = std::string(word)](Frame& frame) { return charged(frame, frame.subject->named(key)); },
            sort, word == "inputs" || word == "outputs"};
  }

  [[nodiscard]] Sort sort_of_word(std::string_view word) const {
    const auto& words = vocabulary_->words;
    if (const auto found = std::ranges::find(words, word, &Vocabulary::Word::name); found != words.end())
      return found->sort;
    if (vocabulary_->is_open) return Sort::any;
    Speller speller(word);
    for (const Vocabulary::Word& known : words) speller.consider(known.name);
    throw EvaluationError(fmt::format(
        "uses '{}', which is no {} of the op{}", word,
        vocabulary_->has_more_than_sizes ? "input, output or attribute" : "input or integer attribute",
        did_you_mean(speller)));
  }

  std::string_view rest_;
  const Vocabulary* vocabulary_;
  /// Parallel to `Frame::variables`.
  std::vector<std::string_view> variables_;
  int depth_ = 0;
};

}  // namespace

std::string_view format_as(Member member) { return member_names[std::to_underlying(member)].name; }

Value Formula::operator()(const Subject& subject) const {
  Frame frame{.subject = &subject};
  return compute(frame);
}

std::expected<Formula, std::string> parse(std::string_view text, const Vocabulary& vocabulary) {
  if (text.size() > longest_formula)
    return std::unexpected(fmt::format("is longer than {} characters", longest_formula));
  try {
    return Parser(text, vocabulary).parse();
  } catch (const EvaluationError& mistake) {
    return std::unexpected(mistake.what());
  }
}

}  // namespace graphlens::formula
