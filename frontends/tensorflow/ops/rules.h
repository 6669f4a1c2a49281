#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/ops/kinds.h"
#include "frontends/tensorflow/ops/catalogue.h"

/// Binds TensorFlow's ops to the kinds of core/ops, and gives rules to those that only it has. A rule runs on
/// a node with the right attributes and number of inputs, whose outputs have their dtypes.
namespace graphlens::tensorflow {

using ops::Binding;
using ops::is_among;

// One list for each file of rules.
std::span<const Binding> control_flow_rules();
std::span<const Binding> elementwise_rules();
std::span<const Binding> gathering_rules();
std::span<const Binding> generator_rules();
std::span<const Binding> layer_rules();
std::span<const Binding> linear_algebra_rules();
std::span<const Binding> media_rules();
std::span<const Binding> record_rules();
std::span<const Binding> reduction_rules();
std::span<const Binding> reshaping_rules();
std::span<const Binding> state_rules();
std::span<const Binding> window_rules();

/// Null if the op has none.
ops::Rule find_rule(std::string_view op);

// Rules that several files list.
void infer_scalars(OpContext& op);
/// From the attribute `shape`, where no axes mean an unknown rank.
void infer_from_old_shape_attribute(OpContext& op);

/// Nothing if the attribute is absent, or has no such position.
Shape shape_attribute(const OpContext& op, std::string_view name, std::size_t position = 0);
/// The sizes that a vector holds. Fails on a negative one.
Shape sizes_in(const OpContext& op, std::size_t slot);
/// The size that a scalar holds. Fails on a negative one.
Dim size_in(const OpContext& op, std::size_t slot);

}  // namespace graphlens::tensorflow
