#pragma once

#include <array>
#include <cstdint>

#include "core/ir/attribute.h"
#include "frontends/ge/fields.h"

namespace graphlens::ge {

/// How one kind of attribute is stored.
struct StoredKind {
  AttributeKind kind;
  std::uint32_t field;
  /// These are 0 where there is no list of it.
  std::uint32_t field_in_list = 0;
  std::int64_t list_type = 0;
};

// A graph within an attribute is no subgraph, and is only carried along.
constexpr auto stored_kinds = std::to_array<StoredKind>({
    {AttributeKind::string, value_field::s, value_field::s, 1},
    {AttributeKind::integer, value_field::i, value_field::i, 2},
    {AttributeKind::real, value_field::f, value_field::f, 3},
    {AttributeKind::boolean, value_field::b, value_field::b, 4},
    {AttributeKind::bytes, value_field::bt, value_field::bt, 5},
    {AttributeKind::description, value_field::td, list_field::td, 6},
    {AttributeKind::tensor, value_field::t, list_field::t, 7},
    {AttributeKind::bytes, value_field::g, list_field::g, 8},
    {AttributeKind::group, value_field::func, list_field::na, 9},
    {AttributeKind::dtype, value_field::dt, list_field::dt, 10},
    {AttributeKind::integer_list, value_field::list_list_int},
    {AttributeKind::real_list, value_field::list_list_float},
    {AttributeKind::bytes, value_field::expression},
});

}  // namespace graphlens::ge
