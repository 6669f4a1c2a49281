#include "daemon/rpc/failure.h"

#include <fmt/format.h>

#include "core/analysis/analysis.h"
#include "core/config/config_error.h"
#include "core/io/writer.h"
#include "core/ir/byte_source.h"
#include "core/support/limit_error.h"
#include "daemon/log.h"
#include "daemon/memory.h"

namespace graphlens {
namespace {

RpcError internal_error(std::string_view activity, std::string_view cause) {
  const std::string message = fmt::format("{} failed: {}", activity, cause);
  log_error(message);
  return {ErrorCode::internal_error, message};
}

}  // namespace

RpcError error_for(const std::exception_ptr& failure, std::string_view activity) {
  try {
    std::rethrow_exception(failure);
  } catch (const RpcError& error) {
    return error;
  } catch (const Cancelled&) {
    return {ErrorCode::cancelled, "the request was cancelled"};
  } catch (const FileChanged& error) {
    return {ErrorCode::content_modified, error.what()};
  } catch (const IoError& error) {
    return {ErrorCode::file_error, error.what()};
  } catch (const WriteError& error) {
    return {ErrorCode::request_failed, error.what()};
  } catch (const LimitError& error) {
    return {ErrorCode::limit_exceeded, error.what()};
  } catch (const OptionError& error) {
    return {ErrorCode::invalid_params, error.what()};
  } catch (const ConfigError& error) {
    return {ErrorCode::invalid_configuration, error.what()};
  } catch (const std::bad_alloc&) {
    release_free_memory();
    return internal_error(activity, "out of memory");
  } catch (const std::exception& error) {
    return internal_error(activity, error.what());
  } catch (...) {
    return internal_error(activity, "an unknown exception");
  }
}

}  // namespace graphlens
