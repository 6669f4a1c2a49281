#pragma once

#include "frontends/protobuf/lexer.h"

/// ONNX's own syntax has the tokens of protobuf's text format.
namespace graphlens::onnx::text {

using proto::is_special_real;
using proto::Lexer;
using proto::Token;
using proto::TokenKind;

}  // namespace graphlens::onnx::text
