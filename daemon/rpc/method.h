#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "protocol/json.h"

namespace graphlens {

class Request;

enum class Runs : std::uint8_t {
  on_a_worker,
  /// Before the connection's next message is looked at. It holds up every client, so it must not block.
  in_order,
};

struct Method {
  std::string_view name;
  Json (*handle)(Request&);
  Runs runs = Runs::on_a_worker;
};

using Methods = std::vector<Method>;

}  // namespace graphlens
