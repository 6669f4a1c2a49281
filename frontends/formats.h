#pragma once

#include <memory>
#include <ranges>
#include <span>
#include <string_view>

#include "core/io/frontend.h"
#include "core/passes/backend.h"

namespace graphlens {

class Analysis;
class CostRules;
class Program;
class Runtime;
struct Retargeted;
struct RetargetRequest;

/// How the models of one format are read, changed and written, and run.
struct Format {
  using MakeProgram = std::unique_ptr<Program> (*)(const Analysis&, Runtime&);

  const Frontend* frontend;
  const Backend* backend;
  const CostRules& (*cost_rules)();
  /// Null if they cannot be run.
  MakeProgram make_program = nullptr;
  /// Null if they cannot be rewritten for a target.
  Retargeted (*retarget)(const AnalysisPtr&, const RetargetRequest&) = nullptr;
};

/// Every format. The first call also registers the passes and ops that targets add to them.
std::span<const Format> formats();

/// That of a model which one of them has read.
const Format& format_of(const Model& model);
bool has_pass(const Model& model, std::string_view name);

inline auto frontends() { return formats() | std::views::transform(&Format::frontend); }
inline auto backends() { return formats() | std::views::transform(&Format::backend); }

}  // namespace graphlens
