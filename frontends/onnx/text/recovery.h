#pragma once

#include <optional>
#include <vector>

#include "frontends/onnx/text/lexer.h"

/// Finds where to go on after a mistake, and which names the broken text still gives away. Each function
/// starts at the first token of what is broken, since the mistake may have swallowed the start of what
/// follows.
namespace graphlens::onnx::text {

struct BrokenNode {
  std::optional<Token> name;
  std::vector<Token> outputs;
  std::optional<Token> op;
  std::vector<Token> inputs;
};

/// Passes at least one token, and stops at the next node or at the end of the body.
BrokenNode skip_node(Lexer& in);

/// Stops at the comma after an element of a signature or a header, or where its list ends. Returns the name
/// that the element seems to declare.
std::optional<Token> skip_element(Lexer& in);

/// `<domain:`, or the like, which no node starts with.
bool at_function_header(const Lexer& in);

}  // namespace graphlens::onnx::text
