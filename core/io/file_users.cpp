#include "core/io/file_users.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

namespace graphlens {
namespace {

namespace fs = std::filesystem;

/// Each name that opening the absolute path looks up, as `entry_of` spells it.
std::vector<fs::path> entries_on(const fs::path& path) {
  constexpr int most_links = 40;
  std::vector<fs::path> entries;
  std::deque<fs::path> parts(path.begin(), path.end());
  fs::path reached;
  for (int links = 0; !parts.empty() && links < most_links;) {
    const fs::path part = std::move(parts.front());
    parts.pop_front();
    if (part.empty() || part == ".") continue;
    if (part == "..") {
      reached = reached.parent_path();
      continue;
    }
    entries.push_back(reached / part);
    std::error_code is_no_link;
    const fs::path target = fs::read_symlink(entries.back(), is_no_link);
    if (is_no_link) {
      reached = entries.back();
    } else {
      parts.insert(parts.begin(), target.begin(), target.end());
      ++links;
    }
  }
  return entries;
}

}  // namespace

fs::path entry_of(const fs::path& path) {
  std::error_code error;
  return fs::weakly_canonical(path.parent_path(), error) / path.filename();
}

FileUsers::FileUsers(const KnownModels* known, fs::path folder, std::vector<fs::path> replaced)
    : known_(known), folder_(std::move(folder)), replaced_(std::move(replaced)) {
  for (fs::path& path : replaced_) path = entry_of(path);
}

void FileUsers::add(const std::string& model) {
  std::vector<fs::path> entries = entries_on(model);
  if (std::ranges::find_first_of(entries, replaced_) != entries.end()) return;
  const auto weights = known_->weights_of(model);
  if (!weights) return;
  for (const std::string& path : *weights) entries.append_range(entries_on(path));
  for (fs::path& entry : entries) users_->try_emplace(std::move(entry), model);
}

const std::string* FileUsers::user_of(const fs::path& path) {
  if (known_ == nullptr) return nullptr;
  if (!users_) {
    users_.emplace();
    for (const std::string& model : known_->near(folder_)) add(model);
  }
  const auto found = users_->find(entry_of(path));
  return found != users_->end() ? &found->second : nullptr;
}

void FileUsers::require_unused(const fs::path& path) {
  const std::string* user = user_of(path);
  if (user == nullptr) return;
  throw WriteError(
      entry_of(*user) == entry_of(path)
          ? fmt::format("cannot write {}: it is another model; choose another output", path.string())
          : fmt::format("cannot write {}: {} keeps its weights under that name; choose another output",
                        path.string(), *user));
}

}  // namespace graphlens
