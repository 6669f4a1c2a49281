#include "core/io/output_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <random>
#include <ranges>
#include <utility>

#include "core/io/file_users.h"
#include "core/support/hash.h"

namespace graphlens {
namespace {

namespace fs = std::filesystem;

/// Follows the name of the weights, while a copy of them stands in for them.
constexpr std::string_view interim_mark = ".graphlens-";
/// A file that stays open needs no name yet, so a kill leaves nothing of it; but descriptors are few.
constexpr std::size_t most_open_files = 16;

std::string random_word() { return fmt::format("{:08x}", std::random_device()()); }

/// The same for every write to that output, so that each can clear up after one that was killed.
std::string temporary_prefix(const fs::path& output) {
  return fmt::format(".graphlens-{:016x}-", hash_bytes(output.filename().native()));
}

fs::path temporary_in(const fs::path& folder, const fs::path& output) {
  return folder / fmt::format("{}{}{}.tmp", temporary_prefix(output), random_word(), random_word());
}

std::vector<fs::path> entries_starting_with(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
       entry.increment(error)) {
    if (entry->path().filename().native().starts_with(prefix)) found.push_back(entry->path());
  }
  return found;
}

/// The folder must be locked, or they might be in use.
void remove_temporaries(const fs::path& folder, const fs::path& output) {
  std::error_code error;
  for (const fs::path& path : entries_starting_with(folder, temporary_prefix(output)))
    fs::remove_all(path, error);
}

/// The turn to write to a folder, which is made if it is missing.
class FolderTurn {
 public:
  FolderTurn(const fs::path& folder, const fs::path& output, const WriteRequest& request)
      : folders_(request.umask) {
    folders_.make(folder);
    lock_.emplace(folder, request.task);
    remove_temporaries(folder, output);
  }

 private:
  NewFolders folders_;
  std::optional<FolderLock> lock_;
};

void fill(StagedFiles& files, const Stage& stage, const Task& task) {
  stage(files);
  files.finish();
  task.throw_if_cancelled();
}

/// Removes the interim copies of the weights, and those of `old_weights` that an earlier write to this output
/// made and this one did not. Returns the latter.
std::vector<std::string> remove_old_weights(const fs::path& home, const std::vector<std::string>& old_weights,
                                            const std::vector<WrittenFile>& written, FileUsers& users) {
  std::error_code error;
  const std::string interim_prefix = home.filename().native() + std::string(interim_mark);
  for (const fs::path& interim : entries_starting_with(home.parent_path(), interim_prefix)) {
    if (users.user_of(interim) == nullptr) fs::remove_all(interim, error);
  }
  std::vector<std::string> removed;
  for (const fs::path path : old_weights) {
    const bool is_obsolete = (path == home || path.parent_path() == home) &&
                             !std::ranges::contains(written, path.native(), &WrittenFile::path);
    if (is_obsolete && users.user_of(path) == nullptr && fs::remove(path, error)) removed.push_back(path);
  }
  return removed;
}

fs::path real_folder_of(const fs::path& file) {
  std::error_code error;
  const fs::path folder = fs::weakly_canonical(file.parent_path(), error);
  if (error) throw WriteError(fmt::format("cannot write {}: {}", file.string(), error.message()));
  return folder.has_filename() ? folder : folder.parent_path();
}

std::vector<fs::path> present_in(const fs::path& folder, const std::vector<std::string_view>& names) {
  std::vector<fs::path> present;
  for (const std::string_view name : names) {
    if (is_taken(folder / name)) present.push_back(folder / name);
  }
  return present;
}

/// Gives `staged` a link to each file of `folder` that is no part of the model.
void carry_over(const fs::path& folder, const std::vector<fs::path>& parts, const fs::path& staged) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (std::ranges::contains(parts, entry.path())) continue;
    if (fs::is_directory(entry.symlink_status())) {
      throw WriteError(
          fmt::format("cannot replace {}: the folder {} in it is no part of the model; move that "
                      "away, or write to a new folder",
                      folder.string(), entry.path().filename().string()));
    }
    fs::create_hard_link(entry.path(), staged / entry.path().filename());
  }
}

/// Links to the files of `from` that `to` lacks, at any depth.
void link_missing(const fs::path& from, const fs::path& to) {
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    const fs::path twin = to / entry.path().filename();
    if (fs::is_directory(entry.symlink_status())) {
      fs::create_directory(twin);
      link_missing(entry.path(), twin);
      fs::permissions(twin, entry.status().permissions());
    } else if (!is_taken(twin)) {
      fs::create_hard_link(entry.path(), twin);
    }
  }
  sync_folder(to);
}

/// Moves the new model into the old folder, now at `old`, and puts that back: a shell may stand in it.
void restore_folder(const fs::path& folder, const fs::path& old, const std::vector<fs::path>& old_parts) try {
  for (const fs::path& part : old_parts) fs::remove_all(old / part.filename());
  link_missing(folder, old);
  exchange_folders(old, folder);
  sync_folder(folder.parent_path());
} catch (const fs::filesystem_error&) {
  // As without hard links. The new folder stays, and holds the whole model.
  return;
}

/// The companions have fixed names, so only a whole new folder can take the old one's place in one step.
WriteResult replace_folder(const WriteRequest& request, const fs::path& folder,
                           const std::vector<fs::path>& old_parts, const Stage& stage) {
  const fs::path staged = temporary_in(folder.parent_path(), folder);
  const fs::path shown = fs::path(request.path).parent_path();
  WriteResult result;
  try {
    fs::create_directory(staged, folder);
    fs::permissions(staged, fs::status(folder).permissions());
    carry_over(folder, old_parts, staged);
    StagedFiles files(request, staged / fs::path(request.path).filename(), {}, nullptr);
    fill(files, stage, request.task);
    result.files = files.commit();
    sync_folder(staged);
    exchange_folders(staged, folder);
  } catch (const fs::filesystem_error& error) {
    remove_temporaries(folder.parent_path(), folder);
    throw WriteError(fmt::format("cannot replace the folder {} in one step ({}); write to a new folder",
                                 folder.string(), error.code().message()));
  } catch (...) {
    remove_temporaries(folder.parent_path(), folder);
    throw;
  }
  sync_folder(folder.parent_path());
  restore_folder(folder, staged, old_parts);
  remove_temporaries(folder.parent_path(), folder);
  for (WrittenFile& file : result.files) file.path = shown / fs::path(file.path).lexically_relative(staged);
  for (const fs::path& part : old_parts) {
    if (!is_taken(part)) result.removed.push_back(shown / part.filename());
  }
  return result;
}

/// A folder is replaced from its parent, so those who write into it take turns there too.
class ModelFolderTurn {
 public:
  explicit ModelFolderTurn(const WriteRequest& request) : folder_(real_folder_of(request.path)) {
    if (folder_.has_relative_path()) parent_.emplace(folder_.parent_path(), folder_, request);
    own_.emplace(folder_, request.path, request);
  }

  [[nodiscard]] const fs::path& folder() const { return folder_; }

 private:
  fs::path folder_;
  std::optional<FolderTurn> parent_;
  std::optional<FolderTurn> own_;
};

}  // namespace

StagedFiles::StagedFiles(const WriteRequest& request, const fs::path& model, std::string weights_location,
                         FileUsers* users)
    : request_(&request),
      folder_(model.parent_path()),
      weights_location_(std::move(weights_location)),
      users_(users),
      folders_(request.umask) {
  create(model);
}

AtomicFile& StagedFiles::create(const fs::path& path) {
  return files_.emplace_back(path, temporary_in(path.parent_path(), request_->path), *request_);
}

AtomicFile& StagedFiles::add(const std::string& location) {
  const fs::path path = folder_ / location;
  if (users_ != nullptr) users_->require_unused(path);
  if (files_.size() > most_open_files) files_.back().close();
  folders_.make(path.parent_path());
  return create(path);
}

void StagedFiles::finish() {
  for (AtomicFile& file : files_) file.finish();
}

std::vector<WrittenFile> StagedFiles::commit() {
  std::vector<WrittenFile> written(1);
  fs::path unsynced;
  for (AtomicFile& companion : std::views::drop(files_, 1)) {
    written.push_back(companion.commit());
    const fs::path folder = fs::path(written.back().path).parent_path();
    if (!unsynced.empty() && folder != unsynced) sync_folder(unsynced);
    unsynced = folder;
  }
  if (has_companions()) sync_folder(unsynced);
  written.front() = model().commit();
  if (has_companions()) sync_folder(folder_);
  return written;
}

WriteResult write_model_file(const WriteRequest& request, const std::string& weights_location,
                             const Stage& stage) {
  const fs::path output = request.path;
  const FolderTurn turn(output.parent_path(), output, request);
  require_replaceable(output, request.force);
  FileUsers users(request.known_models.get(), output.parent_path(), {output});
  const bool replaces = is_taken(output);
  const auto old_weights =
      replaces && request.known_models ? request.known_models->weights_of(output) : std::nullopt;
  if (replaces && !old_weights) users.require_unused(output);

  StagedFiles files(request, output, weights_location, &users);
  fill(files, stage, request.task);
  if (replaces && files.has_companions()) {
    // No call renames two files at once. So the output first becomes the new model with its weights under
    // another name, which frees their final one. They are a copy, as ONNX refuses a file with two links.
    StagedFiles interim(request, output, fmt::format("{}{}{}", weights_location, interim_mark, random_word()),
                        nullptr);
    fill(interim, stage, request.task);
    interim.commit();
  }
  WriteResult result{.files = files.commit()};
  if (!weights_location.empty()) {
    result.removed =
        remove_old_weights(output.parent_path() / weights_location,
                           old_weights.value_or(std::vector<std::string>()), result.files, users);
  }
  return result;
}

WriteResult write_plain_file(const WriteRequest& request, std::string_view content) {
  return write_model_file(request, {}, [&](StagedFiles& files) { files.model().write(content); });
}

WriteResult write_model_folder(const WriteRequest& request, const FolderParts& parts, const Stage& stage) {
  const ModelFolderTurn turn(request);
  const fs::path& folder = turn.folder();
  std::vector<fs::path> old_parts = present_in(folder, parts.models);
  FileUsers users(request.known_models.get(), folder.parent_path(), old_parts);
  const bool holds_model = !old_parts.empty();
  old_parts.append_range(present_in(folder, parts.companions));
  old_parts.append_range(present_in(folder, parts.derived));
  if (old_parts.empty()) {
    StagedFiles files(request, request.path, {}, &users);
    fill(files, stage, request.task);
    return {.files = files.commit()};
  }
  if (!holds_model) {
    // Left where it is, it would pass for a part of the new model, and go with that.
    throw WriteError(
        fmt::format("cannot write to {}: {} in it belongs to no model, and a model keeps that name "
                    "for itself; move it away, or write to a new folder",
                    folder.string(), old_parts.front().filename().string()));
  }
  if (!request.force)
    throw WriteError(fmt::format("{} exists; use --force to replace it", old_parts.front().string()));
  const fs::path named = fs::path(request.path).parent_path();
  if (std::error_code error; fs::is_symlink(named, error)) {
    throw WriteError(fmt::format("cannot write {}: it is a link to the model {}; name that to replace it",
                                 named.string(), folder.string()));
  }
  for (const fs::path& part : old_parts) users.require_unused(part);
  return replace_folder(request, folder, old_parts, stage);
}

WriteResult write_into_own_folder(const WriteRequest& request, const FolderParts& parts, const Stage& stage) {
  const ModelFolderTurn turn(request);
  StagedFiles files(request, request.path, {}, nullptr);
  fill(files, stage, request.task);
  WriteResult result;
  for (const fs::path& path : present_in(fs::path(request.path).parent_path(), parts.derived)) {
    std::error_code error;
    fs::remove(path, error);
    if (error) throw WriteError(fmt::format("cannot remove {}: {}", path.string(), error.message()));
    result.removed.push_back(path);
  }
  result.files = files.commit();
  return result;
}

}  // namespace graphlens
