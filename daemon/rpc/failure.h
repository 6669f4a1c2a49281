#pragma once

#include <exception>
#include <string_view>

#include "protocol/error.h"

namespace graphlens {

/// What a client is told of an exception. One that nobody foresaw is also logged, with `activity`.
RpcError error_for(const std::exception_ptr& failure, std::string_view activity);

}  // namespace graphlens
