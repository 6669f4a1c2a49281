#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "daemon/lsp/pages.h"
#include "protocol/json.h"

namespace graphlens::lsp {

/// What is published after a check.
struct Report {
  /// LSP's diagnostics, for each page that has some, and for the first.
  std::map<std::uint32_t, std::shared_ptr<const Json>> problems;
  std::shared_ptr<const Json> status;
};

/// That a foreign file is no model is not a problem of it.
Report report_on(Pages& pages, bool is_foreign, const Task& task);

TextRange range_of(const CheckedModel& model, const Diagnostic& diagnostic);
Json problem_json(Pages& pages, const Diagnostic& diagnostic);

}  // namespace graphlens::lsp
