#pragma once

#include <string>

#include "core/ir/attribute.h"

/// Bytes that are equal only for equal things, also across models. The data of tensors, and graphs, are left
/// out: each function returns whether there were none.
namespace graphlens {

/// Of the value alone.
bool append_key(std::string& key, const Attribute& attribute);
/// Of its type, origin and ranges.
void append_key(std::string& key, const Declaration& port);

}  // namespace graphlens
