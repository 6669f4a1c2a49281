#pragma once

#include <string>

#include "protocol/json.h"

namespace graphlens {

/// The web app as one HTML page that loads nothing. `setup` is handed to its script; a page that is `live`
/// may also talk to the server that it came from. Throws if the app is not installed beside the daemon.
std::string view_page(const Json& setup, bool is_live);

}  // namespace graphlens
