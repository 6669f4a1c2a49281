#pragma once

#include <string>

namespace graphlens::onnx {

/// A model in ONNX's text syntax that is well formed, though it makes no sense.
std::string generate_text(unsigned seed);
/// With a few slips of the hand: characters lost, doubled or added.
std::string mutate_text(std::string text, unsigned seed);

}  // namespace graphlens::onnx
