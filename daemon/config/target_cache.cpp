#include "daemon/config/target_cache.h"

#include <fmt/format.h>

#include "core/config/config_error.h"
#include "frontends/formats.h"
#include "frontends/targets/target_file.h"
#include "frontends/toml/toml.h"

namespace graphlens {

TargetCache::TargetCache() : documents_(parse_toml) {}

std::shared_ptr<const TargetVersions> TargetCache::get(const TargetChoice& choice,
                                                       std::vector<std::string>& tried) {
  constexpr std::size_t most_targets = 64;
  const std::string& path = choice.name_or_path;
  if (!is_target_path(path)) return builtin_versions(path);
  if (!path.starts_with('/'))
    throw ConfigError(fmt::format("the path of the target {} is not absolute", path));

  const auto read = [&](const std::string& file, const std::string& origin) {
    tried.push_back(file);
    const auto stamp = stamp_of(file);
    if (!stamp) throw ConfigError(fmt::format("{}there is no target file {}", origin, file));
    return documents_.get(file, *stamp);
  };
  const auto own = read(path, choice.origin);
  std::vector<std::shared_ptr<const Entry>> documents;
  for (const std::string& file : included_files(*own))
    documents.push_back(read(file, fmt::format("{}:{}: ", path, own->require("include").line)));
  if (std::ranges::contains(documents, own)) own->require("include").fail("the file includes itself");
  documents.push_back(own);

  const std::scoped_lock lock(mutex_);
  if (slots_.size() >= most_targets && !slots_.contains(path)) slots_.clear();
  Slot& slot = slots_[path];
  if (slot.documents != documents) {
    std::vector<const Dialect*> dialects;
    for (const Frontend* frontend : frontends()) dialects.push_back(&frontend->dialect());
    slot.versions = std::make_shared<const TargetVersions>(read_target(documents, dialects));
    slot.documents = std::move(documents);
  }
  return slot.versions;
}

}  // namespace graphlens
