#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "core/ir/attribute.h"
#include "core/types/type.h"

// How names, types and values are spelled. Whatever a model holds, the result is valid UTF-8 on one line.
namespace graphlens {

/// One element of a tensor of any dtype.
using Element = std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>, std::string>;

/// Element `index` of raw data of any dtype but string.
Element element_at(std::string_view raw, DType dtype, std::size_t index);

/// Bare where that is unambiguous, else quoted and escaped. The empty name is `_`.
std::string spell_name(std::string_view name);
/// "Conv", "com.microsoft::Gelu", "local::Block:overload"
std::string spell_op(Name domain, Name op, Name overload);
/// With its layout, if it has one.
std::string spell_type(const Type& type);
/// Its type, and the ranges and origin that add to that: "float16[1, 1, 8, 8, 16] NC1HWC0 from float32[1, 3,
/// 8, 8] NCHW".
std::string spell_port(const Declaration& port);
/// The tensor's own dtype and dims, right or wrong: "float32[8, 8]".
std::string spell_type(const Tensor& tensor);
/// Its type and, if it is tiny and in memory, its elements: "int64[2] {0, -1}".
std::string spell_tensor(const Tensor& tensor);
/// The attribute's value; long lists and strings are cut short.
std::string spell_value(const Attribute& attribute);

}  // namespace graphlens
