#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/run/program.h"

namespace graphlens {

/// What the user says about a model's inputs.
struct InputOptions {
  std::vector<Feed> feeds;
  std::uint64_t seed = 0;
};

/// The sizes to give to open axes, by what their names and places say that they are.
struct PreferredSizes {
  std::int64_t batch = 2;
  std::int64_t sequence = 16;
  /// How many tokens a decoder's cache holds.
  std::int64_t past = 3;
  /// An image's height and width.
  std::int64_t side = 64;
  /// How many tensors a sequence holds.
  std::int64_t items = 3;
  /// Whether every second side and every second sequence is shorter, so that no two can be mixed up.
  bool is_uneven = false;
};

/// How to make up the inputs that are not fed.
struct Recipe {
  PreferredSizes sizes;
  /// Positive floats and integers of 1, for models that take logarithms or divide.
  bool is_positive = false;
  /// Whether masks end in zeros, rows end in the values that the model looks for, and low indices are the
  /// commonest, as in padded text. The special tokens, which give the largest values, tend to be among those.
  bool is_like_text = false;
  /// Whether floats are larger and of the other sign, so that they get past thresholds and limits.
  bool is_large = false;
  /// The inputs that are to hold one number throughout.
  std::map<ValueId, double> fills;
};

using InputShapes = std::map<ValueId, std::vector<std::int64_t>>;

/// The inputs of the main graph that have no default.
std::vector<ValueId> required_inputs(const Index& index);

/// Makes a model's inputs: from the feeds, and else so that the model is likely to accept them.
class InputMaker {
 public:
  /// `fixed` has shapes that another model's inputs state. Throws `OptionError` if a feed does not fit, or if
  /// an input that is not fed cannot be made up.
  InputMaker(Program& program, const InputOptions& options, std::map<ValueId, Dims> fixed = {});

  [[nodiscard]] bool is_fed(ValueId input) const { return fed_.contains(input); }
  [[nodiscard]] bool makes_sequences() const;
  /// Of the inputs that are made up.
  [[nodiscard]] InputShapes shapes(const PreferredSizes& preferred) const;
  [[nodiscard]] InputValues make(const Recipe& recipe) const;
  /// "fed", "indices below 30522", "ones"
  [[nodiscard]] std::string describe(ValueId input, const Recipe& recipe) const;

 private:
  struct Distribution;

  [[nodiscard]] ValuePtr upload(ValueId input, const Feed& feed) const;
  [[nodiscard]] Distribution distribution_of(ValueId input, const Recipe& recipe) const;
  /// What the rows of an input end in, if it is like text. None if they go on as they began.
  [[nodiscard]] std::vector<double> padding_for(ValueId input, const Distribution& distribution) const;
  /// A tensor; for a sequence, its `item`.
  [[nodiscard]] ValuePtr make(ValueId input, const InputShapes& shapes, const Recipe& recipe,
                              std::uint64_t item = 0) const;

  Program* program_;
  std::uint64_t seed_;
  InputValues fed_;
  /// The shapes of fed inputs, and those that the other model states.
  std::map<ValueId, Dims> fixed_;
  std::vector<ValueId> made_up_;
};

}  // namespace graphlens
