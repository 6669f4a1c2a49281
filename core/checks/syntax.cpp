#include <algorithm>
#include <array>

#include "core/checks/checks.h"

namespace graphlens {

void check_syntax(const Analysis& analysis, std::vector<Diagnostic>& found) {
  for (const SyntaxError& error : analysis.model().syntax_errors) {
    found.push_back({.code = Code::unreadable_model, .message = error.message, .text = error.where});
  }
}

void drop_effects_of_syntax_errors(const Index& index, std::vector<Diagnostic>& found) {
  using enum Code;
  constexpr std::array doubtful{ir_version, missing_opset,      tensor_size,  invalid_dtype, no_outputs,
                                dead_node,  unused_initializer, unused_input, constant_node};
  std::erase_if(found, [&](const Diagnostic& diagnostic) {
    const bool is_at_broken_node = diagnostic.at.node && index[diagnostic.at.node].op.empty();
    return is_at_broken_node || std::ranges::contains(doubtful, diagnostic.code);
  });
}

}  // namespace graphlens
