#include "daemon/lsp/positions.h"

#include <bit>

namespace graphlens::lsp {
namespace {

bool continues_character(char byte) { return std::countl_one(static_cast<unsigned char>(byte)) == 1; }

std::uint32_t units_of(char byte, Encoding encoding) {
  if (encoding == Encoding::utf8) return 1;
  if (continues_character(byte)) return 0;
  return std::countl_one(static_cast<unsigned char>(byte)) == 4 ? 2 : 1;
}

}  // namespace

std::uint32_t units_in(std::string_view text, Encoding encoding) {
  std::uint32_t units = 0;
  for (const char byte : text) units += units_of(byte, encoding);
  return units;
}

std::size_t bytes_in(std::string_view line, std::uint32_t units, Encoding encoding) {
  std::size_t size = 0;
  while (size < line.size() && units_of(line[size], encoding) <= units)
    units -= units_of(line[size++], encoding);
  while (size > 0 && size < line.size() && continues_character(line[size])) --size;
  return size;
}

}  // namespace graphlens::lsp
