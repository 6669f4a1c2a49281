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

/// A Hugging Face cache keeps each repository's files in `REPOSITORY/blobs`, where a large one is a link into
/// a store that all repositories share. Empty unless `folder` is the former, and the latter has its mark.
fs::path shared_blobs_beside(const fs::path& folder) {
  if (folder.filename() != "blobs") return {};
  const fs::path store = folder.parent_path().parent_path() / "blobs";
  return stamp_of(store / ".huggingface-shared-blobs") ? store : fs::path();
}

/// Whether the file lies under a folder that has the model in it, or a link on the way to the model.
bool lies_with_model(const fs::path& file, fs::path model) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links && !error; ++links) {
    const fs::path folder = real_path(model.parent_path() / ".");
    // A link that leads to no file could name any folder.
    if (links > 0 && !stamp_of(model)) return false;
    if (lies_under(file, folder) || (links > 0 && lies_under(file, shared_blobs_beside(folder)))) return true;
    model = folder / fs::read_symlink(model, error);
  }
  return false;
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

  file.path = fs::path(model_path).parent_path() / relative;
  const fs::path real = real_path(file.path);
  if (real.empty()) return file;
  if (!lies_with_model(real, model_path)) {
    file.status = outside_folder;
  } else if (const auto stamp = stamp_of(real)) {
    file.status = stamp->is_regular ? found : not_regular;
    if (stamp->is_regular) file.stamp = *stamp;
  }
  return file;
}

}  // namespace graphlens
