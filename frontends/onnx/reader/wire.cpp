#include "frontends/onnx/reader/wire.h"

namespace graphlens::onnx {

void throw_malformed(const char* cause) { throw Malformed(cause); }

void append_varint(std::string& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) bytes.push_back(static_cast<char>(value | 0x80U));
  bytes.push_back(static_cast<char>(value));
}

}  // namespace graphlens::onnx
