#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "os/descriptor.h"

// What std::filesystem lacks. A function that gives a descriptor gives none if it fails.
namespace graphlens {

struct FileStatus {
  std::uint64_t device;
  std::uint64_t inode;
  std::uint64_t size;
  std::int64_t modified_ns;
  std::int64_t changed_ns;
  bool is_regular;
};

/// Follows symbolic links.
std::optional<FileStatus> status_of(const std::string& path);
std::optional<FileStatus> status_of(int descriptor);

/// It does not wait for a pipe's writer, nor make a terminal ours.
Descriptor open_to_read(const std::string& path);
/// At most `size` bytes, in one read. Empty if the file cannot be read.
std::string read_head(const std::string& path, std::size_t size);
std::optional<std::uint64_t> inode_of(const std::string& path);

/// A new file. Its mode is as given, or else what the umask leaves.
Descriptor create_file(const std::string& path, std::optional<unsigned> mode);
/// The same with no name, so that it goes even if the process is killed. Not every disk has such files.
Descriptor create_nameless_file(const std::string& folder, std::optional<unsigned> mode);
bool give_name(int nameless, const std::string& path);
/// Not every disk can do these.
bool rename_without_replacing(const std::string& from, const std::string& to);
bool exchange_names(const std::string& one, const std::string& other);
/// Such an ACL takes the umask's place.
bool has_default_acl(const std::string& folder);

/// False only while another holds the lock.
bool try_lock(int descriptor);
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
