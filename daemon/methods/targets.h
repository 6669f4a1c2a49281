#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/policy/policy.h"
#include "protocol/json.h"

namespace graphlens {

class Request;

/// The "targets" of a check: what each does with the model, and its oldest version that takes it.
Json verdicts_json(Request& request, const Analysis& analysis, std::span<const TargetVerdict> verdicts);

/// The manual's page for the rule of this name, in whichever targets have it. Throws a no-match `RpcError`.
Json rule_page_json(Request& request, std::string_view name);

}  // namespace graphlens
