#pragma once

#include <string_view>
#include <vector>

#include "core/passes/backend.h"
#include "core/passes/pass.h"

namespace graphlens {

struct PassCall {
  const Pass* pass = nullptr;
  PassOptions options;
};

/// Adds a target's passes to a format. They must live as long as the program. Not thread-safe.
void register_passes(const Backend& backend, std::span<const Pass> passes);
/// Says which target the passes belong to that were registered since the last call. Not thread-safe.
void name_converter_of_new_passes(std::string_view target);
/// That target; empty for a general pass.
std::string_view converter_of(const Pass& pass);

/// The passes of every format, then the format's own, then those of targets.
std::vector<const Pass*> passes_of(const Backend& backend);

/// Throws an `OptionError` that names the nearest.
const Pass& find_pass(const Backend& backend, std::string_view name);

/// The pass with its defaults, and with those of `inherited` that it takes.
PassCall call_of(const Pass& pass, const PassOptions& inherited = {});

/// Reads "NAME:key=value:key=value,NAME". Passes that take input shapes start from `input_shapes`.
/// Throws `OptionError`.
std::vector<PassCall> parse_pipeline(const Backend& backend, std::string_view text,
                                     const std::vector<InputShape>& input_shapes = {});

/// Makes the options that are paths absolute.
void resolve_paths(std::vector<PassCall>& calls, const std::string& folder);

}  // namespace graphlens
