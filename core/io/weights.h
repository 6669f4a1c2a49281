#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/ir/model.h"

namespace graphlens {

/// Hands a dense, numeric tensor's data to `sink` in raw form, in pieces of whole elements and bounded size.
/// Throws `FileChanged` if its file has been saved since the model was read, and `IoError` if the data is
/// missing, out of bounds, or not of the size that the tensor's dims promise.
void stream_weights(const Model& model, const Tensor& tensor,
                    const std::function<void(std::string_view)>& sink);

/// As above, but without the repeats of the last element. Returns how many bytes that was.
std::uint64_t stream_stored_weights(const Model& model, const Tensor& tensor,
                                    const std::function<void(std::string_view)>& sink);

/// All of the data at once.
std::string read_weights(const Model& model, const Tensor& tensor);

/// Throws the `IoError` that says so.
[[noreturn]] void throw_unreadable(const Tensor& tensor, std::string_view cause);

}  // namespace graphlens
