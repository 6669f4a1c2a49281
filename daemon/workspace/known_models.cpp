#include "daemon/workspace/known_models.h"

#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "daemon/workspace/document.h"
#include "daemon/workspace/formats.h"
#include "daemon/workspace/workspace.h"

namespace graphlens {
namespace {

namespace fs = std::filesystem;

class WorkspaceModels final : public KnownModels {
 public:
  WorkspaceModels(const Workspace& workspace, std::string input, Task task)
      : input_(std::move(input)), task_{.stop = std::move(task.stop)} {
    for (const auto& document : workspace.documents()) loaded_.emplace(document->path(), document);
  }

  [[nodiscard]] std::vector<std::string> near(const std::string& folder) const override {
    std::set<std::string> paths{input_};
    for (const auto& [path, document] : loaded_) paths.insert(path);
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
         entry.increment(error)) {
      task_.throw_if_cancelled();
      // Not the files that are being written.
      if (entry->path().filename().native().starts_with(".graphlens-")) continue;
      if (std::string path = file_of_model(entry->path()); is_model(path)) paths.insert(std::move(path));
    }
    return {paths.begin(), paths.end()};
  }

  [[nodiscard]] std::optional<std::vector<std::string>> weights_of(const std::string& path) const override {
    const fs::path folder = fs::path(path).parent_path();
    if (file_of_model(folder) == path) return files_under(folder);
    const ModelPtr model = read(path);
    if (!model) return std::nullopt;
    std::vector<std::string> paths;
    // Also those that graphlens would not read, as a runtime may.
    for (const ExternalFile& file : model->external_files)
      paths.push_back(folder / fs::path(file.location).lexically_normal());
    return paths;
  }

 private:
  /// What a folder that is one model reads lies in its subfolders.
  static std::vector<std::string> files_under(const fs::path& folder) {
    std::vector<std::string> paths;
    std::error_code error;
    for (const char* name : {"variables", "assets"}) {
      paths.push_back(folder / name);
      for (fs::directory_iterator entry(folder / name, error); entry != fs::directory_iterator();
           entry.increment(error))
        paths.push_back(entry->path());
    }
    return paths;
  }

  [[nodiscard]] ModelPtr read(const std::string& path) const {
    if (const auto found = loaded_.find(path); found != loaded_.end()) {
      const auto document = found->second.lock();
      const RevisionPtr revision = document ? document->last_read() : nullptr;
      if (revision && stamp_of(path) == revision->stamp) return revision->model;
    }
    try {
      return read_revision(path, nullptr, task_).model;
    } catch (const IoError&) {
      // It is gone, closed to us, or being saved anew.
      return nullptr;
    }
  }

  std::string input_;
  Task task_;
  std::map<std::string, std::weak_ptr<Document>> loaded_;
};

}  // namespace

std::shared_ptr<const KnownModels> known_models(const Workspace& workspace, std::string input, Task task) {
  return std::make_shared<const WorkspaceModels>(workspace, std::move(input), std::move(task));
}

}  // namespace graphlens
