#include <array>
#include <tuple>

#include "core/config/config_error.h"
#include "core/io/frontend.h"
#include "core/policy/objections.h"
#include "core/support/limit_error.h"
#include "frontends/formats.h"
#include "frontends/targets/target_file.h"
#include "frontends/toml/toml.h"
#include "tests/fuzz/targets.h"

namespace graphlens::fuzz {

void try_target(std::string_view bytes) {
  const std::size_t split = std::min(bytes.find("#model"), bytes.size());
  const Frontend& onnx = *formats().front().frontend;
  // NOLINTBEGIN(bugprone-empty-catch): these are refusals that name their cause.
  try {
    const std::array documents{
        std::make_shared<const Entry>(parse_toml(bytes.substr(0, split), "target.toml"))};
    const TargetVersions versions = read_target(documents, std::array{&onnx.dialect()});
    const auto read =
        onnx.read({.path = "/nonexistent/model", .source = memory_source(std::string(bytes.substr(split)))});
    if (!read || versions.front()->model_format != onnx.dialect().name()) return;
    const Analysis analysis(read->model, {});
    for (const TargetPtr& target : versions) std::ignore = objections_of(analysis, *target, {});
  } catch (const ConfigError&) {
  } catch (const LimitError&) {
  }
  // NOLINTEND(bugprone-empty-catch)
}

}  // namespace graphlens::fuzz
