#pragma once

#include <string>

namespace graphlens {

/// 128 bits that cannot be guessed, in hexadecimal.
std::string random_token();

}  // namespace graphlens
