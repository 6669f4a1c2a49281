#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/ir/attribute.h"
#include "core/ir/declaration.h"

/// What a compiler's graphs say of tensors and nodes, beyond types and edges.
namespace graphlens {

/// The sizes that one axis may take. A negative `high` means no bound.
struct SizeRange {
  std::int64_t low = 0;
  std::int64_t high = -1;

  bool operator==(const SizeRange&) const = default;
};

struct TensorDescription {
  /// The tensor as the framework had it, before it was laid out for a device.
  DeclaredType origin;
  std::span<const SizeRange> shape_range;
  std::span<const SizeRange> origin_shape_range;
  /// Of a node's port.
  PortKind kind = PortKind::required;
  /// The variadic port that this one is an instance of.
  Name group;
  /// In the device's memory.
  std::optional<std::int64_t> offset;
  std::span<const Attribute> attributes;
};

/// Scratch memory. Its offset is assigned after its size is known.
struct ScratchMemory {
  std::optional<std::int64_t> offset;
  std::optional<std::int64_t> size;

  bool operator==(const ScratchMemory&) const = default;
};

struct Placement {
  /// The compiler's own number for the node.
  std::int64_t id = 0;
  std::int64_t stream = 0;
  std::span<const std::int64_t> attached_streams;
  std::span<const ScratchMemory> workspaces;
};

}  // namespace graphlens
