#include "daemon/workspace/workspace.h"

#include <algorithm>
#include <ranges>

#include "core/io/file.h"
#include "daemon/log.h"
#include "daemon/memory.h"
#include "daemon/workspace/document.h"

namespace graphlens {
namespace {

/// Each takes watches, however small it is.
constexpr std::size_t most_models = 4096;
constexpr std::size_t most_remembered_paths = 20'000;

}  // namespace

Workspace::Workspace(Workers& workers, std::size_t budget, bool polls_files)
    : workers_(&workers), budget_(budget), watcher_(!polls_files) {}

std::shared_ptr<Document> Workspace::open(const std::string& path) {
  std::unique_lock lock(mutex_);
  if (!entries_.contains(path)) {
    lock.unlock();
    // It throws unless there is such a file, so a mistyped path leaves nothing behind.
    std::ignore = file_source(path);
    lock.lock();
  }

  Entry& entry = entries_[path];
  entry.last_use = ++uses_;
  if (!entry.document) {
    const auto evicted = evicted_revisions_.extract(path);
    entry.document = std::make_shared<Document>(
        path, evicted ? evicted.mapped() : 0,
        Document::Surroundings{.workers = workers_,
                               .watcher = &watcher_,
                               .on_resize = [this](std::size_t bytes) { keep_to_budget(bytes); }});
  }
  return entry.document;
}

std::vector<std::shared_ptr<Document>> Workspace::documents() const {
  const std::scoped_lock lock(mutex_);
  return by_recency();
}

std::size_t Workspace::evictions() const {
  const std::scoped_lock lock(mutex_);
  return evictions_;
}

std::vector<std::shared_ptr<Document>> Workspace::by_recency() const {
  std::vector<Entry> entries(std::from_range, std::views::values(entries_));
  std::ranges::sort(entries, std::greater(), &Entry::last_use);
  return {std::from_range, std::views::transform(entries, &Entry::document)};
}

void Workspace::keep_to_budget(std::size_t new_size) {
  const std::scoped_lock lock(mutex_);
  std::size_t& bytes = bytes_at_most_ += new_size;
  std::size_t most = most_models;
  const auto fits = [&] { return bytes <= budget_ && entries_.size() <= most; };
  if (fits()) return;
  bytes = 0;
  for (const Entry& entry : std::views::values(entries_)) bytes += entry.document->bytes();
  if (fits()) return;
  // Make room for many, or each further model of a huge folder would sort them all again.
  if (entries_.size() > most) most -= most / 8;

  std::vector<std::shared_ptr<Document>> evicted;
  // The model used last stays even if it is over the budget alone, and so does one with a subscriber.
  for (auto documents = by_recency(); documents.size() > 1 && !fits(); documents.pop_back()) {
    std::shared_ptr<Document>& document = documents.back();
    if (document->announcer().has_subscribers()) continue;
    log_info("evicting " + document->path());
    if (evicted_revisions_.size() == most_remembered_paths) evicted_revisions_.clear();
    evicted_revisions_[document->path()] = document->last_revision();
    bytes -= std::min(bytes, document->bytes());
    entries_.erase(document->path());
    ++evictions_;
    evicted.push_back(std::move(document));
  }
  if (evicted.empty()) return;
  workers_->post([unused = std::move(evicted)] mutable {
    unused.clear();
    release_free_memory();
  });
}

}  // namespace graphlens
