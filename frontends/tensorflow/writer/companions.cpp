#include "frontends/tensorflow/writer/companions.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>
#include <vector>

#include "core/io/external_file.h"
#include "core/io/file.h"

namespace graphlens::tensorflow {
namespace {

namespace fs = std::filesystem;

class CompanionFinder {
 public:
  explicit CompanionFinder(const Model& model) : model_(model), folder_(fs::path(model.path).parent_path()) {}

  std::vector<ExternalFile> find() && {
    for (const std::string_view part : saved_model_parts().companions) {
      if (is_taken(folder_ / part)) add(part);
    }
    std::ranges::sort(found_, {}, &ExternalFile::location);
    return std::move(found_);
  }

 private:
  void add(const fs::path& location) {
    using enum ExternalFile::Status;
    ExternalFile file = locate_external_file(model_.path, location.string());
    if (file.status == found) {
      found_.push_back(std::move(file));
    } else if (file.status == not_regular) {
      add_folder(location);
    } else {
      refuse(location,
             file.status == outside_folder ? "it leads out of the model's folder" : "it leads nowhere");
    }
  }

  void add_folder(const fs::path& location) {
    std::error_code error;
    const fs::path real = fs::canonical(folder_ / location, error);
    if (!fs::is_directory(real, error)) refuse(location, "it is neither a file nor a folder");
    // Links can make a loop, or double the work at each level.
    if (!visited_.insert(real).second) refuse(location, "it is a second way into one folder");
    for (fs::directory_iterator entry(real, error); entry != fs::directory_iterator(); entry.increment(error))
      add(location / entry->path().filename());
    if (error) refuse(location, error.message());
  }

  [[noreturn]] void refuse(const fs::path& location, std::string_view cause) const {
    throw WriteError(fmt::format("cannot copy {}: {}", (folder_ / location).string(), cause));
  }

  const Model& model_;
  fs::path folder_;
  std::set<fs::path> visited_;
  std::vector<ExternalFile> found_;
};

/// The files in a folder, at any depth. None for a link, as what that leads to is not replaced.
std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  if (std::error_code error; !fs::is_directory(fs::symlink_status(folder, error))) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!fs::is_directory(entry.symlink_status())) files.push_back(entry.path());
  }
  return files;
}

/// In whichever forms the folder has it.
std::string graph_bytes_in(const fs::path& folder) {
  std::string bytes;
  for (const std::string_view name : saved_model_parts().models) {
    if (std::error_code error; !fs::is_regular_file(folder / name, error)) continue;
    std::ifstream file(folder / name, std::ios::binary);
    bytes.append(std::istreambuf_iterator<char>(file), {});
  }
  return bytes;
}

}  // namespace

void require_no_foreign_files(const fs::path& folder, const fs::path& source) {
  const auto require = [&](const fs::path& file, bool is_own) {
    const fs::path location = file.lexically_relative(folder);
    if (is_own || (!source.empty() && is_taken(source / location))) return;
    throw WriteError(
        fmt::format("cannot replace {}: {} in it is no part of the model; move that away, or write "
                    "to a new folder",
                    folder.string(), location.string()));
  };
  for (const fs::path& file : files_under(folder / "variables"))
    require(file, file.filename().native().starts_with("variables"));
  for (const fs::path& file : files_under(folder / "debug"))
    require(file, file.filename() == "saved_model_debug_info.pb");
  const std::vector<fs::path> assets = files_under(folder / "assets");
  const std::string graph = assets.empty() ? std::string() : graph_bytes_in(folder);
  // A graph names each of its assets, which may be a folder.
  for (const fs::path& file : assets)
    require(file, graph.contains(file.lexically_relative(folder / "assets").begin()->native()));
}

const FolderParts& saved_model_parts() {
  static const FolderParts parts{
      .models = {"saved_model.pb", "saved_model.pbtxt"},
      .companions = {"assets", "assets.extra", "debug", "keras_metadata.pb", "variables"},
      .derived = {"fingerprint.pb"}};
  return parts;
}

void stage_companions(const Model& model, StagedFiles& files) {
  for (const ExternalFile& file : CompanionFinder(model).find()) {
    const auto reader = file_source(file.path, file.stamp)->open();
    files.add(file.location).copy(*reader, {0, file.stamp.size});
    reader->verify_unchanged();
  }
}

}  // namespace graphlens::tensorflow
