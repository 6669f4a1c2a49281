#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <string_view>

namespace graphlens {

class Backend;
class Frontend;

/// Each throws, or ends the process, if the product does wrong by these bytes.
namespace fuzz {

/// Reads a model, and puts what was read through analysis, the text view, the diff, the fixes and one pass.
void try_model(const Frontend& frontend, const Backend& backend, std::string_view bytes);
/// Takes the bytes for what a client sends.
void try_stream(std::string_view bytes);
/// Takes the bytes for an .npy or .npz file.
void try_arrays(std::string_view bytes);
/// Holds the ONNX model after a line "#model" to the target file before it.
void try_target(std::string_view bytes);

/// Changes one field at any depth, and mends the lengths around it. Most changes to single bytes would only
/// try the reader's first check.
std::string mutate_message(std::string_view message, std::minstd_rand& random);
/// Changes a few bytes, as libFuzzer would.
std::string mutate_bytes(std::string_view bytes, std::size_t most_bytes);

}  // namespace fuzz
}  // namespace graphlens
