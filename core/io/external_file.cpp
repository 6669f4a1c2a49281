#include "core/io/external_file.h"

#include <algorithm>
#include <filesystem>

namespace graphlens {
namespace {

namespace fs = std::filesystem;

/// Empty if the path leads nowhere.
fs::path real_path(const fs::path& path) {
  std::error_code error;
  return fs::canonical(path, error);
}

bool lies_under(const fs::path& file, const fs::path& folder) {
  return !folder.empty() && std::ranges::mismatch(folder, file).in1 == folder.end();
}

}  // namespace

ExternalFile locate_external_file(const std::string& model_path, std::string_view location) {
  using enum ExternalFile::Status;
  ExternalFile file{.location = std::string(location)};
  if (location.empty() || location.contains('\0')) return file;

  const fs::path relative = fs::path(location).lexically_normal();
  if (relative.is_absolute() || *relative.begin() == "..") {
    file.status = outside_folder;
    return file;
  }

  const fs::path folder = fs::path(model_path).parent_path();
  file.path = folder / relative;
  const fs::path real = real_path(file.path);
  if (real.empty()) return file;
  if (!lies_under(real, real_path(folder / ".")) && !lies_under(real, real_path(model_path).parent_path())) {
    file.status = outside_folder;
  } else if (const auto stamp = stamp_of(file.path)) {
    file.status = stamp->is_regular ? found : not_regular;
    if (stamp->is_regular) file.stamp = *stamp;
  }
  return file;
}

}  // namespace graphlens
