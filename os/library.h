#pragma once

#include <filesystem>

#include "os/descriptor.h"

namespace graphlens {

/// A shared library that is loaded when it is first needed. Its file is opened at once, so an upgrade in the
/// meantime cannot put another build's library in its place.
class LazyLibrary {
 public:
  explicit LazyLibrary(std::filesystem::path path);

  /// Throws `std::runtime_error` if the library cannot be loaded. It is never unloaded.
  [[nodiscard]] const void* symbol(const char* name) const;

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

/// The first path below `folder` that a shell's pattern matches, or an empty one.
std::string first_match(const std::filesystem::path& folder, const std::string& pattern);

}  // namespace graphlens
