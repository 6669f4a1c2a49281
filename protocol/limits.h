#pragma once

#include <cstddef>

/// What the daemon takes from clients. docs/protocol.md states each.
namespace graphlens::limits {

constexpr std::size_t header_bytes = 4096;
constexpr std::size_t message_bytes = 32UZ << 20U;
constexpr std::size_t json_nesting = 64;
constexpr std::size_t json_values = 250'000;
constexpr std::size_t connections = 256;

// Of each connection.
constexpr std::size_t queued_requests = 4096;
/// With this much waiting or running, nothing more is read until some of it is done.
constexpr std::size_t queued_bytes = 4UZ << 20U;
constexpr std::size_t running_requests = 16;
constexpr std::size_t subscriptions = 1024;
/// With this much unsent, nothing more is read or started until the client has caught up.
constexpr std::size_t unsent_bytes = 1UZ << 20U;

}  // namespace graphlens::limits
