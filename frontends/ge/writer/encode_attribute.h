#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "core/ir/attribute.h"
#include "frontends/protobuf/message.h"

namespace graphlens::ge {

/// Encodes one tensor, descriptor or group of an attribute.
using EncodeItem = std::function<proto::WireMessage(std::size_t position)>;

/// The attribute's value, whatever its `encoded`. The message does not point into it.
proto::WireMessage encode_value(const Attribute& attribute, const EncodeItem& encode_item = {});

/// Adds to the map of attributes in that field.
void add_entry(proto::WireMessage& message, std::uint32_t number, std::string_view key,
               proto::WireMessage value);

proto::WireMessage encode_shape(std::span<const std::int64_t> dims);
/// With GE's marks for what is unknown.
std::vector<std::int64_t> dims_to_write(const DeclaredType& type);

}  // namespace graphlens::ge
