#pragma once

#include <string>

#include "protocol/descriptor.h"

// Where clients and the daemon meet. Each function throws an exception that names the path and the cause.
namespace graphlens {

/// A client that starts the daemon hands it the listening socket as this descriptor, with this flag.
constexpr int inherited_socket = 3;
constexpr const char* inherit_socket_flag = "--inherit-socket";

/// Absolute: GRAPHLENS_SOCKET, or else in a folder that only the user can enter, which is made if need be.
std::string socket_path();
std::string log_path(const std::string& socket);

/// No descriptor if nothing listens there.
Descriptor connect_to(const std::string& socket);

/// Listens there, in place of a stale socket. No descriptor if another process listens already: of any number
/// that try at once, one wins.
Descriptor listen_at(const std::string& socket);

bool peer_is_same_user(int connection);

}  // namespace graphlens
