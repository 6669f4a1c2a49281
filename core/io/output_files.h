#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/atomic_file.h"

/// Writes a model of one file or of several so that, at every instant, the output is the old model or the new
/// one, and no other model changes. Everything here throws `WriteError`, `IoError` and `Cancelled`.
namespace graphlens {

class FileUsers;

/// The files of one model, until they get their names.
class StagedFiles {
 public:
  /// `users` may be null.
  StagedFiles(const WriteRequest& request, const std::filesystem::path& model, std::string weights_location,
              FileUsers* users);

  AtomicFile& model() { return files_.front(); }
  /// The file or folder where the weights are to go, relative to the model's folder.
  [[nodiscard]] const std::string& weights_location() const { return weights_location_; }
  /// A file that the model needs, at a path relative to its folder. The one added before must be complete.
  AtomicFile& add(const std::string& location);

  [[nodiscard]] bool has_companions() const { return files_.size() > 1; }
  void finish();
  /// The model gets its name last, so that whoever sees it finds the rest. It is first in the result.
  std::vector<WrittenFile> commit();

 private:
  AtomicFile& create(const std::filesystem::path& path);

  const WriteRequest* request_;
  std::filesystem::path folder_;
  std::string weights_location_;
  FileUsers* users_;
  NewFolders folders_;
  std::deque<AtomicFile> files_;
};

/// Fills the files. It may be called twice, with different places for the weights.
using Stage = std::function<void(StagedFiles&)>;

/// A model whose file names those of its weights, which lie at or under `weights_location`.
WriteResult write_model_file(const WriteRequest& request, const std::string& weights_location,
                             const Stage& stage);

/// One file that needs no other.
WriteResult write_plain_file(const WriteRequest& request, std::string_view content);

/// What a folder that is one model holds.
struct FolderParts {
  /// The names that the model's file may have.
  std::vector<std::string_view> models;
  /// What the model reads, by fixed names.
  std::vector<std::string_view> companions;
  /// What fits only the very model that it was written with.
  std::vector<std::string_view> derived;
};

/// A model that is a folder; the request names the model's file in it. Files there that are no parts stay.
WriteResult write_model_folder(const WriteRequest& request, const FolderParts& parts, const Stage& stage);

/// The same, where the companions that are in the folder are the model's own, and only its file is staged.
WriteResult write_into_own_folder(const WriteRequest& request, const FolderParts& parts, const Stage& stage);

}  // namespace graphlens
