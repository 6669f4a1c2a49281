#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "os/descriptor.h"

// Where clients and the daemon meet. Each function throws an exception that names the path and the cause.
namespace graphlens {

/// A client that starts the daemon hands it the listening socket, and gives its path after this flag.
constexpr const char* inherit_socket_flag = "--inherit-socket";

/// graphlensd, beside this program.
std::string daemon_executable();

/// Absolute: GRAPHLENS_SOCKET, or else one in a private folder for each build and each view of the files.
std::string socket_path();
std::string log_path(const std::string& socket);
std::string crash_record_path(const std::string& socket);

/// No descriptor if nothing listens there.
Descriptor connect_to(const std::string& socket);

/// Listens there, in place of a stale socket. No descriptor if another process listens already: of any number
/// that try at once, one wins.
Descriptor listen_at(const std::string& socket);

/// Frees the path for a new daemon, if it still leads to this inode. The connections that it has stay open.
void give_up_socket(const std::string& socket, std::optional<std::uint64_t> inode);

}  // namespace graphlens
