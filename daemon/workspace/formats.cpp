#include "daemon/workspace/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/io/file.h"
#include "core/support/parsing.h"
#include "frontends/formats.h"

namespace graphlens {
namespace {

namespace fs = std::filesystem;

/// A Hugging Face cache holds each model as a nameless blob, which may be a link itself, and as a named link
/// to it. Only beside that is its external data found.
void drop_linked_blobs(std::vector<std::string>& paths) {
  std::error_code error;
  std::set<fs::path> linked;
  for (const std::string& path : paths) {
    if (fs::path(path).has_extension() && fs::is_symlink(path, error))
      linked.insert(fs::canonical(path, error));
  }
  std::erase_if(paths, [&](const fs::path& path) {
    return !path.has_extension() && linked.contains(fs::canonical(path, error));
  });
}

}  // namespace

const Frontend* frontend_for_content(std::string_view head) {
  const Frontend* best = nullptr;
  Recognition surest = Recognition::no;
  for (const Frontend* frontend : frontends()) {
    if (const Recognition recognition = frontend->recognise(head); recognition > surest) {
      surest = recognition;
      best = frontend;
    }
  }
  return best;
}

const Frontend* frontend_for_extension(const std::string& path) {
  const std::string extension = lower_case(fs::path(path).extension().native());
  for (const Frontend* frontend : frontends()) {
    if (frontend->owns_extension(extension)) return frontend;
  }
  return nullptr;
}

const TextSyntax* syntax_for_content(std::string_view head) {
  const Frontend* frontend = frontend_for_content(head);
  return frontend != nullptr ? frontend->syntax_for(head) : nullptr;
}

bool is_model(const std::string& path) {
  if (frontend_for_extension(path) != nullptr) return true;
  const std::string name = fs::path(path).filename();
  const auto stands_for_folder = [&](const Frontend* frontend) {
    return std::ranges::contains(frontend->folder_files(), name);
  };
  if (std::ranges::any_of(frontends(), stands_for_folder)) return true;
  try {
    const std::string head = read_head(*file_source(path));
    return std::ranges::any_of(
        frontends(), [&](const Frontend* frontend) { return frontend->recognise(head) >= Recognition::yes; });
  } catch (const IoError&) {
    return false;
  }
}

std::string file_of_model(const std::string& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return path;
  for (const Frontend* frontend : frontends()) {
    for (const std::string_view name : frontend->folder_files()) {
      if (const fs::path file = fs::path(path) / name; fs::exists(file, error)) return file;
    }
  }
  return path;
}

std::vector<std::string> find_models(const std::string& folder, const Task& task) {
  std::vector<std::string> found;
  std::error_code error;
  if (const fs::directory_iterator probe(folder, error); error) {
    throw IoError(fmt::format("cannot search {}: {}", folder, error.message()));
  }
  for (std::vector<fs::path> pending{folder}; !pending.empty();) {
    fs::directory_iterator entry(pending.back(), error);
    pending.pop_back();
    for (; entry != fs::directory_iterator(); entry.increment(error)) {
      task.checkpoint(0);
      const fs::path& path = entry->path();
      if (entry->is_regular_file(error)) {
        // macOS keeps a file's attributes in "._NAME" on disks and in archives that have no place for them.
        if (!path.filename().native().starts_with("._") && is_model(path)) found.push_back(path);
      } else if (entry->is_directory(error) && !entry->is_symlink(error) &&
                 !path.filename().native().starts_with('.')) {
        pending.push_back(path);
      }
    }
  }
  drop_linked_blobs(found);
  std::ranges::sort(found);
  return found;
}

}  // namespace graphlens
