#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/io/writer.h"

namespace graphlens {

/// The path with the links among its folders followed, but not a link at its end.
std::filesystem::path entry_of(const std::filesystem::path& path);

/// Which models, other than the one being replaced, would change with a file or a folder.
///
/// A write replaces names, never contents. So a hard link keeps what it had, while a symbolic link changes
/// with every name on its way.
class FileUsers {
 public:
  /// Looks at the models near `folder`, when it is first asked. `known` may be null. A model that is, or
  /// links to, one of `replaced` does not count.
  FileUsers(const KnownModels* known, std::filesystem::path folder,
            std::vector<std::filesystem::path> replaced);

  /// One such model; or null.
  const std::string* user_of(const std::filesystem::path& path);
  /// Throws `WriteError` if there is one.
  void require_unused(const std::filesystem::path& path);

 private:
  void add(const std::string& model);

  const KnownModels* known_;
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> replaced_;
  std::optional<std::map<std::filesystem::path, std::string>> users_;
};

}  // namespace graphlens
