#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "core/ops/context.h"

/// What rules demand of a node. Each passes where the input is absent, or too little is known.
namespace graphlens::onnx::contrib {

bool has_rank(const OpContext& op, std::size_t slot, std::size_t rank);
void demand_rank(const OpContext& op, std::size_t slot, std::initializer_list<std::size_t> ranks);

/// `source` says where `wanted` comes from: "its attribute K".
void demand_size(const OpContext& op, std::size_t slot, std::int64_t axis, const Dim& wanted,
                 std::string_view source);
/// That an axis of one input is as long as an axis of another.
void demand_match(const OpContext& op, std::size_t slot, std::int64_t axis, std::size_t other,
                  std::int64_t other_axis);
/// That each of `slots` is a vector as long as the last axis of `other`.
void demand_vectors(const OpContext& op, std::initializer_list<std::size_t> slots, std::size_t other);

/// The value of a required attribute that counts something.
std::int64_t positive_attribute(const OpContext& op, std::string_view name);

}  // namespace graphlens::onnx::contrib
