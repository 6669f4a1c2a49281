#pragma once

#include <functional>
#include <string>
#include <utility>

#include "daemon/config/settings.h"
#include "daemon/options.h"
#include "daemon/rpc/method.h"
#include "daemon/workers.h"
#include "daemon/workspace/settings_audit.h"
#include "daemon/workspace/workspace.h"

namespace graphlens {

/// What all connections share. It lives as long as the process.
struct Services {
  DaemonOptions options;
  std::string build;
  Methods methods;
  Workers workers;
  Workspace workspace{workers, options.memory_budget, options.polls_files};
  SettingsCache settings;
  SettingsAudit audit;
  /// Ends the daemon. Only for methods that run in order.
  std::function<void()> stop;
};

}  // namespace graphlens
