#include "daemon/log.h"

#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/spdlog.h>

#include <filesystem>

#include "protocol/escape.h"

namespace graphlens {

void open_log(const std::string& path) {
  constexpr std::size_t file_bytes = 1UZ << 20U;
  constexpr std::size_t older_files = 2;
  spdlog::file_event_handlers handlers;
  handlers.after_open = [](const std::string& name, std::FILE*) {
    using enum std::filesystem::perms;
    std::error_code error;
    std::filesystem::permissions(name, owner_read | owner_write, error);
  };
  auto logger = spdlog::rotating_logger_mt("daemon", path, file_bytes, older_files, false, handlers);
  logger->set_pattern("%Y-%m-%d %H:%M:%S.%e [%P] %l: %v");
  logger->flush_on(spdlog::level::info);
  spdlog::set_default_logger(std::move(logger));
}

void log_info(std::string_view message) { spdlog::info(escape_unprintable(message)); }
void log_error(std::string_view message) { spdlog::error(escape_unprintable(message)); }

}  // namespace graphlens
