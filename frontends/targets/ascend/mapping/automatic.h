#pragma once

#include "frontends/targets/ascend/mapping/mappers.h"

/// GE's automatic mapping, which every node gets.
namespace graphlens::ascend {

/// Gives the draft each attribute under its own name, as GE's kind for it. Those that become `subgraphs` are
/// left out.
void map_attributes(const Op& op, GeDraft& draft, std::span<const SubgraphRole> subgraphs);
/// Gives all ports the layouts that the draft's attributes name.
void map_layouts(const Op& op, GeDraft& draft);

}  // namespace graphlens::ascend
