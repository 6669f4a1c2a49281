#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/run/inputs.h"

namespace graphlens {

/// One set of inputs, run by each model.
struct Trial {
  Recipe recipe;
  /// The first is the reference's. If that one failed, there is no other.
  std::vector<Run> runs;
};

/// A subgraph that no trial has run to its end.
struct NotRun {
  GraphId graph;
  std::string reason;
  /// Whether no input can reach it, so that it cannot matter.
  bool is_ruled_out = false;
  /// Whether inputs may reach it, but the run then fails.
  bool always_fails = false;
};

/// A model to run on the reference's inputs.
struct Follower {
  Program* program = nullptr;
  /// For each of its inputs that is fed, the reference's.
  std::map<ValueId, ValueId> sources;
  /// Narrow numbers, and the tolerances that a user gives, are meant for inputs of the usual magnitude.
  bool takes_large_inputs = false;
};

struct Trials {
  /// Those that the reference ran to the end: the first, and each that took a branch which none had before.
  std::vector<Trial> passed;
  /// The reference's failures that no other inputs got past: in the main graph, or once in each branch.
  std::vector<Trial> failed;
  /// The first trial, if it failed or had no finite outputs, and other inputs did better.
  std::optional<Trial> discarded;
  /// Model by model.
  std::vector<std::vector<NotRun>> not_run;
};

/// Runs a model, and its follower if it has one, on inputs that it accepts; and then on others, until each
/// branch that an input chooses has been taken.
Trials run_trials(Program& reference, const InputMaker& maker, const Follower* follower = nullptr);

bool has_finite_outputs(Runtime& runtime, const Run& run);

/// An input of a run, as it is reported.
struct InputReport {
  Name name;
  Type type;
  /// See `InputMaker::describe`.
  std::string origin;
};

std::vector<InputReport> report_inputs(const Program& program, const InputMaker& maker, const Trial& trial);
/// Of a tensor, as it is; of anything else, as far as it is known without running.
Type type_at_run_time(const Program& program, ValueId value, const RuntimeValue& held);
/// A `run-failed` error.
Diagnostic diagnose_failure(const Program& program, const RunFailure& failure);

}  // namespace graphlens
