#include "daemon/rpc/progress.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "daemon/log.h"
#include "daemon/rpc/params.h"
#include "daemon/rpc/peer.h"
#include "protocol/message.h"

namespace graphlens {

Progress::Progress(std::weak_ptr<Link> link, std::string_view title, const Json& params)
    : link_(std::move(link)), title_(title), token_(Params(params).find("workDoneToken")) {}

Progress::~Progress() {
  try {
    if (has_begun_) send({{"kind", "end"}});
  } catch (const std::exception& error) {
    log_error(error.what());
  }
}

std::function<void(double)> Progress::reporter() {
  if (token_ == nullptr) return {};
  return [this](double share) { report(share); };
}

void Progress::report(double share) {
  constexpr std::chrono::milliseconds interval{50};
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now - last_report_ < interval) return;
  last_report_ = now;
  if (const auto link = link_.lock(); !link || link->is_congested()) return;

  // LSP's percentage never falls, even when the work starts over.
  percentage_ = std::clamp(static_cast<int>(share * 100), percentage_, 100);
  if (std::exchange(has_begun_, true)) {
    send({{"kind", "report"}, {"percentage", percentage_}});
  } else {
    send({{"kind", "begin"}, {"title", title_}, {"percentage", percentage_}});
  }
}

void Progress::send(const Json& value) const {
  if (const auto link = link_.lock()) {
    link->send(notification_message("$/progress", {{"token", *token_}, {"value", value}}));
  }
}

}  // namespace graphlens
