#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "core/view/group_tree.h"

// The words in a picture. All are short, but may hold any bytes that the model's names do.
namespace graphlens::view {

/// At most `most` characters; an ellipsis replaces the middle.
std::string shortened(std::string_view text, std::size_t most);

/// "batch×3×224×224", after its dtype unless that is float32. Empty if nothing is known.
std::string shape_text(const Type& type);
/// "= [batch, 4]" where the elements are few and known, and otherwise the shape.
std::string value_text(const Fact& fact);

Category category_of(std::string_view op);

/// Sets the name, title, subtitle and category of an item that lies in `scope`.
void write_captions(const Flow& flow, const GroupTree& groups, const Item& item, ScopeId scope, Box& box);

/// For the constant that the vertex reads in that slot.
Label constant_label(const Flow& flow, VertexId reader, std::size_t slot);

}  // namespace graphlens::view
