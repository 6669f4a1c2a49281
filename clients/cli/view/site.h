#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>

#include "clients/cli/view/http.h"
#include "protocol/json.h"

namespace graphlens::cli {

class Client;

/// What a browser may reach of one model. Everything lies under a path that cannot be guessed:
///
///   GET  /TOKEN/           the page
///   POST /TOKEN/request    {"method", "params"} in; {"result"} or {"error"} out
///   GET  /TOKEN/saves/N    how many saves there have been, once that is no longer N
class Site {
 public:
  /// `params` are those of the command.
  Site(const Json& params, std::string page);

  /// "/TOKEN/"
  [[nodiscard]] const std::string& root() const { return root_; }
  /// Thread-safe.
  HttpResponse respond(const HttpRequest& request);
  /// Counts the model's saves after that revision, and those of a model that it is compared with, whatever
  /// becomes of the daemon.
  [[noreturn]] void follow_saves(Client& client, std::uint64_t revision);

 private:
  [[nodiscard]] bool admits(const HttpRequest& request) const;
  [[nodiscard]] Json relay(const std::string& body) const;
  std::uint64_t await_save(std::string_view seen);
  void note_save();

  const Json* params_;
  std::string page_;
  std::string root_;
  std::mutex mutex_;
  std::condition_variable saved_;
  std::uint64_t saves_ = 0;
};

}  // namespace graphlens::cli
