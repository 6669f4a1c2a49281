#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/passes/op.h"

namespace graphlens::onnx::passes {

constexpr std::string_view nhwc_domain = "graphlens.nhwc";
// As a Transpose's `perm`.
constexpr std::array<std::int64_t, 4> to_nhwc{0, 2, 3, 1};
constexpr std::array<std::int64_t, 4> to_nchw{0, 3, 1, 2};

/// How an op stands to the layout of its images, which are tensors of rank 4.
enum class Role : std::uint8_t {
  /// It needs them as they are.
  fixed,
  /// It gives the axes meanings, and has a twin for NHWC.
  sensitive,
  /// It takes images in either layout, and gives images in the same.
  follower,
  /// It takes an image in either layout, and can give the same result.
  absorber,
};

/// Whether the op is layout-sensitive, whatever keeps this node from moving.
bool is_layout_sensitive(const Op& op);
/// Throws `NearMiss` for a layout-sensitive op that cannot move. A Transpose is `fixed` here.
Role role_of(const Op& op);
/// Whether that input of an op that is not `fixed` is a computed image.
bool is_image_input(const Op& op, std::size_t slot);
/// Restates the op's name, attributes and constants for images in NHWC.
void adapt_to_nhwc(const Op& op, NodeDraft& draft);

}  // namespace graphlens::onnx::passes
