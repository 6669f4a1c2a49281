#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "os/descriptor.h"

namespace graphlens {

/// No descriptor if nothing listens there. Throws at any other failure.
Descriptor connect_to_path(const std::string& path);
/// Only the user can connect. Throws.
Descriptor listen_at_path(const std::string& path);
/// The process at the other end of such a socket; 0 if it is out of our sight. Nothing if it is another
/// user's.
std::optional<int> peer_process(int socket);

/// TCP on 127.0.0.1. Port 0 is any that is free, and is replaced by it. Throws.
Descriptor listen_on_loopback(std::uint16_t& port);
/// Reading and sending then fail after `timeout`.
Descriptor accept_connection(int listener, std::chrono::seconds timeout);

/// How many bytes went out. Nothing if the other side has gone. Without `blocks`, only what fits at once
/// does.
std::optional<std::size_t> send_bytes(int socket, std::string_view bytes, bool blocks = false);
void stop_sending(int socket);
/// False if the other side has only stopped sending.
bool has_hung_up(int socket);

struct Readable {
  bool socket = false;
  bool other = false;
};

/// Waits until one of the two can be read, or the socket has room if that is wanted. -1 is no descriptor, and
/// no timeout.
Readable await_input(int socket, bool wants_room, int other, int timeout_ms);

}  // namespace graphlens
