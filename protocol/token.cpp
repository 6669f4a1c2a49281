#include "protocol/token.h"

#include <unistd.h>

#include <array>
#include <string_view>

#include "protocol/descriptor.h"

namespace graphlens {

std::string random_token() {
  constexpr std::string_view digits = "0123456789abcdef";
  std::array<unsigned char, 16> bytes{};
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw_errno("cannot get random bytes");
  std::string token;
  for (const unsigned char byte : bytes) token += {digits[byte >> 4U], digits[byte & 15U]};
  return token;
}

}  // namespace graphlens
