#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/support/task.h"
#include "core/symbolic/predicate.h"
#include "core/symbolic/size_steps.h"

namespace graphlens {

/// A condition, and a number for whoever imposes it.
struct Premise {
  Condition condition;
  std::uint32_t owner = 0;

  bool operator==(const Premise&) const = default;
};

/// What is asked of each symbol, by its position.
using AskedSizes = std::vector<std::optional<SizeSteps>>;

/// One line of what the premises come to.
struct Limit {
  /// "height % 8 == 0 and width % 8 == 0"
  std::string holds;
  /// "height and width must be multiples of 8"
  std::string words;
  /// The premise to blame.
  std::size_t premise = 0;
  std::vector<std::size_t> symbols;
  /// Whether it leaves one size only.
  bool fixes_size = false;
  /// What it allows each of its symbols, unless it is about them together.
  std::optional<SizeSet> allowed;
  /// Otherwise: the conditions behind it.
  std::vector<std::size_t> joint;
};

/// Reduces conditions on sizes to the few that matter, for sizes from 1 up.
///
/// A symbol that equals an expression is replaced by it. Conditions on one symbol are then solved exactly,
/// and so are those that come apart into such. The others stay as they are, unless they hold at every sample
/// of the sizes that are allowed so far. So no size that meets the premises is ever excluded.
class Solver {
 public:
  Solver(std::vector<std::string> symbols, std::vector<Premise> premises, const Task& task = {});

  [[nodiscard]] const std::vector<std::string>& symbols() const { return symbols_; }
  [[nodiscard]] const std::vector<Premise>& premises() const { return premises_; }
  /// In the order of their premises.
  [[nodiscard]] const std::vector<Limit>& limits() const { return limits_; }
  /// The first premise that no size meets together with the others. The limits leave it out.
  [[nodiscard]] std::optional<std::size_t> contradiction() const { return contradiction_; }
  [[nodiscard]] const SizeSet& sizes_of(std::size_t symbol) const { return domains_[symbol].sizes; }
  [[nodiscard]] std::size_t position_of(std::string_view symbol) const {
    return positions_.find(symbol)->second;
  }

  /// The allowed sizes that are nearest to `wanted`, above all in the symbols that `matters` flags. Nothing
  /// if a bounded search finds none.
  [[nodiscard]] std::optional<Point> nearest(const Point& wanted, const std::vector<bool>& matters) const;
  /// Asked sizes that break the limit, whatever the other symbols are: each symbol's position, and its size.
  [[nodiscard]] std::map<std::size_t, std::int64_t> find_breach(const Limit& limit, AskedSizes asked) const;

 private:
  /// A premise, as far as it has been reduced.
  struct Reduced {
    std::size_t premise = 0;
    Condition condition;
  };
  /// What is allowed of a symbol, or of a sum of symbols.
  struct Domain {
    Dim quantity;
    SizeSet sizes;
    /// Each condition that took sizes away, and what it allows.
    std::vector<std::pair<Reduced, SizeSet>> sources;
    /// For a sum: its conditions in `joint_`.
    std::vector<std::size_t> joint;
  };
  /// A condition that was not solved.
  struct Joint {
    Reduced reduced;
    Predicate predicate;
    /// Whether it gives the value of a symbol that then stands in no other condition.
    bool defines = false;
  };
  class Reducer;
  class Search;

  [[nodiscard]] Predicate compile(const Condition& condition) const;
  /// The allowed size that is nearest; 0 for a symbol that must be 0.
  [[nodiscard]] std::int64_t allowed_near(std::size_t symbol, std::int64_t size) const;
  /// Whether bounds show that it fails at every allowed size.
  [[nodiscard]] bool is_impossible(const Relation& relation) const;
  [[nodiscard]] std::optional<Point> find_breach(const Joint& joint, const AskedSizes& asked) const;
  // In limits.cpp.
  void word_limits();

  std::vector<std::string> symbols_;
  std::map<std::string, std::size_t, std::less<>> positions_;
  std::vector<Premise> premises_;
  /// The symbols' come first.
  std::vector<Domain> domains_;
  std::vector<Joint> joint_;
  std::vector<Limit> limits_;
  std::optional<std::size_t> contradiction_;
};

}  // namespace graphlens
