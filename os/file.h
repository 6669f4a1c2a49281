#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "os/descriptor.h"

// What std::filesystem lacks. A function that gives a descriptor gives none if it fails.
namespace graphlens {

/// It does not wait for a pipe's writer, nor make a terminal ours.
Descriptor open_to_read(const std::string& path);
/// At most `size` bytes, in one read. Empty if the file cannot be read.
std::string read_head(const std::string& path, std::size_t size);
std::optional<std::uint64_t> inode_of(const std::string& path);

/// A new file that only the user can read.
Descriptor create_private_file(const std::string& path);
/// Waits for the lock, which lasts as long as the descriptor. Makes the file if need be.
Descriptor lock_file(const std::string& path);
/// A folder for the user's sockets that nobody else can enter. Makes it if need be, or throws.
std::string private_runtime_folder();

/// A path at which another process finds what this one finds at `path`. They differ for /dev/stdin and the
/// like. A pipe can be read only once, so it is copied to a file that lasts as long as this process.
std::string shareable_path(const std::string& path);
/// Whether each process finds something else there.
bool is_private_to_process(const std::string& path);

}  // namespace graphlens
