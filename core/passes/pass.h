#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens {

class Backend;
class Rewriter;
struct Target;
struct ValueRanges;

/// A `key=value` that a pass takes.
struct PassOption {
  enum class Kind : std::uint8_t {
    /// Not negative.
    integer,
    /// `true` or `false`; the bare key means `true`.
    flag,
    text,
    /// Of a file. Whoever runs the pass makes it absolute.
    path,
  };

  std::string_view name;
  Kind kind = Kind::integer;
  std::string_view summary;
  /// As the user would write it. If it is empty, see `PassOptions::has`.
  std::string_view default_value;
};

/// The options of one run of a pass. They have been checked against its list, and defaults are filled in.
struct PassOptions {
  std::map<std::string, std::string, std::less<>> values;
  /// Only for a pass that `takes_input_shapes`.
  std::vector<InputShape> input_shapes;
  bool is_first_round = true;
  /// What the result is meant for. May be null.
  const Target* target = nullptr;
  /// Runs a model, for a pass that goes by what its values hold. Empty where no model may be run.
  std::function<ValueRanges(const Analysis&)> measure;

  [[nodiscard]] bool has(std::string_view name) const { return values.contains(name); }
  /// These throw `OptionError` if the option has no value.
  [[nodiscard]] std::string_view text(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const { return text(name) == "true"; }
};

/// A rewrite by name: either a function, or a pipeline of other passes. It keeps no state.
///
/// A pass is not run on a model with a cycle, or with two producers of one value.
struct Pass {
  std::string_view name;
  /// One line, in the imperative, with no full stop.
  std::string_view summary;
  /// One round: see `Rewriter`. It may throw `Refusal`, and `OptionError` for a value that makes no sense.
  void (*run)(Rewriter& rewriter, const PassOptions& options) = nullptr;
  /// The passes of a pipeline. Each gets those of the pipeline's options that it also has.
  std::vector<std::string_view> steps;
  std::vector<PassOption> options;
  /// Whether its rounds, or its steps, are run again until they change nothing. So a round may leave a match
  /// to the next; but each costs an analysis, so it must not take a long chain one link at a time.
  bool repeats = true;
  /// Whether it gives up precision by design.
  bool is_lossy = false;
  /// Whether it does what some converter does, faults and all. Its result is written even if it has new
  /// errors.
  bool imitates_converter = false;
  /// Whether its keys are inputs' names, and its values their shapes.
  bool takes_input_shapes = false;
  /// Whether any key is an option, as a name in the model is. See core/passes/name_list.h.
  bool takes_any_keys = false;
  /// If its result is always of one format: that of the passes which may follow it.
  const Backend& (*target)() = nullptr;
};

}  // namespace graphlens
