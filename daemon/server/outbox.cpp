#include "daemon/server/outbox.h"

#include <string_view>
#include <utility>

#include "os/socket.h"

namespace graphlens {

bool Outbox::send(std::string bytes) {
  const std::scoped_lock lock(mutex_);
  if (is_broken_) return true;
  size_ += bytes.size();
  messages_.push_back(std::move(bytes));
  if (messages_.size() == 1) write_what_fits();
  return messages_.empty();
}

void Outbox::flush() {
  const std::scoped_lock lock(mutex_);
  write_what_fits();
}

void Outbox::close() {
  const std::scoped_lock lock(mutex_);
  is_broken_ = true;
  messages_.clear();
  size_ = 0;
}

void Outbox::write_what_fits() {
  while (!messages_.empty() && !is_broken_) {
    const std::string_view rest = std::string_view(messages_.front()).substr(written_);
    const std::optional<std::size_t> count = send_bytes(socket_, rest);
    if (!count) is_broken_ = true;
    if (count.value_or(0) == 0) return;
    size_ -= *count;
    written_ += *count;
    if (written_ == messages_.front().size()) {
      messages_.pop_front();
      written_ = 0;
    }
  }
}

}  // namespace graphlens
