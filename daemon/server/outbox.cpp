#include "daemon/server/outbox.h"

#include <sys/socket.h>

#include <cerrno>
#include <string_view>
#include <utility>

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
    const ssize_t count = ::send(socket_, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0) {
      is_broken_ = errno != EAGAIN && errno != EINTR;
      return;
    }
    size_ -= static_cast<std::size_t>(count);
    written_ += static_cast<std::size_t>(count);
    if (written_ == messages_.front().size()) {
      messages_.pop_front();
      written_ = 0;
    }
  }
}

}  // namespace graphlens
