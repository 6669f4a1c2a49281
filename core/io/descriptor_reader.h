#pragma once

#include "core/ir/byte_source.h"

namespace graphlens {

/// A reader whose bytes the kernel can copy.
class DescriptorReader : public ByteReader {
 public:
  [[nodiscard]] virtual int descriptor() const = 0;
};

}  // namespace graphlens
