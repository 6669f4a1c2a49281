// Puts what the solver has found into words, and into Python.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/symbolic/solver.h"

namespace graphlens {
namespace {

using Stretch = SizeSet::Stretch;

/// One thing that is said of a size, which `{0}` stands for.
struct Statement {
  std::string holds;
  std::string of_one;
  std::string of_several;
  /// A size that it excludes, to find the condition to blame.
  std::int64_t excluded = 0;
  SizeSet allowed;
};

/// "a, b and c"
std::string list_with(const std::vector<std::string>& items, std::string_view conjunction) {
  if (items.size() == 1) return items.front();
  return fmt::format("{} {} {}", fmt::join(std::span(items).first(items.size() - 1), ", "), conjunction,
                     items.back());
}

SizeSet set_of(const Stretch& stretch) {
  SizeSet sizes;
  sizes.set_from(0, {false});
  sizes.set_from(stretch.first, stretch.pattern);
  if (stretch.last != SizeSet::endless) sizes.set_from(stretch.last + 1, {false});
  return sizes;
}

/// Of sizes from `first` to `last`, of what `subject` names.
std::pair<std::string, std::string> word_interval(std::int64_t first, std::int64_t last,
                                                  std::string_view subject, std::int64_t lowest) {
  if (first == last) return {fmt::format("{} == {}", subject, first), fmt::to_string(first)};
  if (last == SizeSet::endless)
    return {fmt::format("{} >= {}", subject, first), fmt::format("at least {}", first)};
  if (first <= lowest) return {fmt::format("{} <= {}", subject, last), fmt::format("at most {}", last)};
  return {fmt::format("{} <= {} <= {}", first, subject, last), fmt::format("from {} to {}", first, last)};
}

/// Nothing if it is too intricate to say.
std::optional<Statement> word_pattern(const Stretch& stretch) {
  constexpr std::size_t most_parts = 4;
  const std::int64_t period = std::ssize(stretch.pattern);
  std::vector<std::string> tests;
  std::vector<std::string> remainders;
  for (std::int64_t first = 0; first < period; ++first) {
    if (!stretch.allows(first)) continue;
    std::int64_t last = first;
    while (last + 1 < period && stretch.allows(last + 1)) ++last;
    tests.push_back(word_interval(first, last, fmt::format("{{0}} % {}", period), 0).first);
    remainders.push_back(first == last ? fmt::to_string(first) : fmt::format("{} to {}", first, last));
    first = last;
  }
  if (tests.size() > most_parts) return std::nullopt;
  Statement statement{.holds = fmt::to_string(fmt::join(tests, " or ")),
                      .allowed = set_of({.pattern = stretch.pattern})};
  statement.excluded = *statement.allowed.next(stretch.first, false);
  const bool has_multiples = remainders.front() == "0";
  if (has_multiples) remainders.erase(remainders.begin());
  const auto words = [&](std::string_view multiple) {
    if (remainders.empty()) return fmt::format("{} of {}", multiple, period);
    return has_multiples ? fmt::format("{} of {}, or {} more than a multiple", multiple, period,
                                       list_with(remainders, "or"))
                         : fmt::format("{} more than a multiple of {}", list_with(remainders, "or"), period);
  };
  statement.of_one = words("a multiple");
  statement.of_several = words("multiples");
  return statement;
}

Statement word_bounds(std::int64_t first, std::int64_t last, std::int64_t excluded) {
  auto [holds, words] = word_interval(first, last, "{0}", 1);
  return {std::move(holds), words, words, excluded, set_of({first > 1 || first == last ? first : 0, last})};
}

/// One for its pattern and one for each of its ends, since other nodes may impose each.
std::vector<Statement> word_stretch(const Stretch& stretch) {
  if (stretch.first == stretch.last) return {word_bounds(stretch.first, stretch.last, stretch.last + 1)};
  std::vector<Statement> statements;
  const SizeSet unbounded = set_of({.pattern = stretch.pattern});
  if (stretch.pattern.size() > 1) {
    auto pattern = word_pattern(stretch);
    if (!pattern) return {};
    statements.push_back(*std::move(pattern));
  }
  if (const auto below = unbounded.previous(stretch.first - 1))
    statements.push_back(word_bounds(stretch.first, SizeSet::endless, *below));
  if (stretch.last != SizeSet::endless)
    statements.push_back(word_bounds(1, stretch.last, *unbounded.next(stretch.last + 1)));
  return statements;
}

/// As alternatives. Nothing if they are too many.
std::optional<Statement> word_stretches(const std::vector<Stretch>& stretches, const SizeSet& sizes) {
  constexpr std::size_t most_stretches = 8;
  if (stretches.size() > most_stretches) return std::nullopt;
  std::vector<std::string> tests;
  std::vector<std::string> words;
  for (const Stretch& stretch : stretches) {
    auto [test, bounds] = word_interval(stretch.first, stretch.last, "{0}", 1);
    if (stretch.pattern.size() > 1 && stretch.first != stretch.last) {
      const auto pattern = word_pattern(stretch);
      if (!pattern) return std::nullopt;
      test = fmt::format("{} and ({})", test, pattern->holds);
      bounds = fmt::format("{} and {}", bounds, pattern->of_one);
    }
    tests.push_back(std::move(test));
    words.push_back(std::move(bounds));
  }
  const std::string all = list_with(words, "or");
  const std::int64_t excluded =
      sizes.next(stretches.back().first, false).value_or(stretches.back().first - 1);
  return Statement{fmt::to_string(fmt::join(tests, " or ")), all, all, excluded, sizes};
}

/// Empty if the conditions behind the sizes say it better.
std::vector<Statement> word_sizes(const SizeSet& sizes, bool may_be_several) {
  const std::vector<Stretch> stretches = sizes.summary();
  if (stretches.empty()) return {word_bounds(0, 0, 1)};
  if (stretches.size() == 1 && may_be_several) return word_stretch(stretches.front());
  auto statement = word_stretches(stretches, sizes);
  return statement ? std::vector{*std::move(statement)} : std::vector<Statement>();
}

/// A limit that may yet get more subjects.
struct Draft {
  Limit limit;
  Statement statement;
  std::vector<std::string> subjects;
};

Limit finish(Draft draft) {
  const auto& [holds, of_one, of_several, excluded, allowed] = draft.statement;
  const bool is_one = draft.subjects.size() == 1;
  std::vector<std::string> tests;
  for (const std::string& subject : draft.subjects) {
    const bool is_sum = subject.contains(' ') && holds.contains('%');
    const std::string test = fmt::format(fmt::runtime(holds), is_sum ? "(" + subject + ")" : subject);
    tests.push_back(!is_one && holds.contains(" or ") ? "(" + test + ")" : test);
  }
  std::string verb = "must be";
  if (holds.starts_with("{0} <=") && !holds.contains(" or ")) verb = is_one ? "is" : "are";
  if (draft.limit.fixes_size) verb = fmt::format("{} declared free, but must be", is_one ? "is" : "are");
  draft.limit.holds = fmt::to_string(fmt::join(tests, " and "));
  draft.limit.words =
      fmt::format("{} {} {}", list_with(draft.subjects, "and"), verb, is_one ? of_one : of_several);
  return std::move(draft.limit);
}

/// The premise of the first source that does not allow the size, or else of the last.
std::size_t first_to_exclude(const auto& sources, std::int64_t size) {
  for (const auto& [reduced, sizes] : sources) {
    if (!sizes.contains(size)) return reduced.premise;
  }
  return sources.back().first.premise;
}

}  // namespace

void Solver::word_limits() {
  const auto as_it_stands = [&](const Reduced& reduced) -> Limit& {
    return limits_.emplace_back(to_python(reduced.condition), to_words(reduced.condition), reduced.premise,
                                compile(reduced.condition).symbols());
  };
  std::vector<bool> is_worded(joint_.size());
  std::map<std::pair<std::uint32_t, std::string>, Draft> drafts;
  for (std::size_t quantity = 0; quantity < domains_.size(); ++quantity) {
    const Domain& domain = domains_[quantity];
    const bool is_symbol = quantity < symbols_.size();
    if (domain.sources.empty() || (is_symbol && !domain.sizes.next(1, false))) continue;
    const std::vector<Statement> statements = word_sizes(domain.sizes, is_symbol);
    if (statements.empty() && is_symbol) {
      for (const auto& [reduced, sizes] : domain.sources) {
        Limit& limit = as_it_stands(reduced);
        limit.symbols = {quantity};
        limit.allowed = sizes;
      }
    }
    for (const Statement& statement : statements) {
      const std::size_t premise = first_to_exclude(domain.sources, statement.excluded);
      const std::string subject = format_as(domain.quantity);
      Draft& draft = drafts[{premises_[premise].owner, statement.holds + (is_symbol ? "" : subject)}];
      if (draft.subjects.empty()) draft = {{.premise = premise, .joint = domain.joint}, statement};
      draft.subjects.push_back(subject);
      draft.limit.symbols.append_range(
          domain.quantity.symbols() |
          std::views::transform([&](std::string_view name) { return position_of(name); }));
      for (const std::size_t joint : domain.joint) is_worded[joint] = true;
      if (!is_symbol) continue;
      draft.limit.allowed = statement.allowed;
      draft.limit.fixes_size = allowed_near(quantity, 1) == domain.sizes.largest();
    }
  }
  for (auto& [key, draft] : drafts) limits_.push_back(finish(std::move(draft)));
  for (std::size_t joint = 0; joint < joint_.size(); ++joint) {
    if (!is_worded[joint]) as_it_stands(joint_[joint].reduced).joint = {joint};
  }
  std::ranges::stable_sort(limits_, {}, &Limit::premise);
}

}  // namespace graphlens
