#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/ops/schema.h"

/// The ops of ops.toml.
namespace graphlens::ge {

/// Null for an op outside the catalogue.
const OpSchema* find_schema(std::string_view op);
/// Sorted.
std::vector<std::string> catalogued_ops();

/// The file itself, which is compiled in.
std::string_view catalogue_text();

}  // namespace graphlens::ge
