#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/ir/attribute.h"
#include "core/types/fact.h"

namespace graphlens::tensorflow {

/// The functions among which an If or a Case chooses by its input 0. None for any other op.
std::vector<AttributeGroup> branches_of(std::string_view op, std::span<const Attribute> attributes);
/// Which of those `count` runs, if that is known.
std::optional<std::size_t> taken_branch(const Fact& chooser, std::size_t count);

}  // namespace graphlens::tensorflow
