// Stands in for the parts of the daemon that the check-only build leaves out. Whatever could give another
// result than the full daemon's throws, and `./dev run` then builds that one.

#include <array>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "daemon/methods/methods.h"
#include "daemon/methods/targets.h"
#include "frontends/formats.h"
#include "frontends/onnx/dialect.h"
#include "frontends/onnx/frontend.h"
#include "frontends/onnx/ops/catalogue.h"
#include "frontends/onnx/plugin.h"
#include "frontends/onnx/plugin/printing.h"
#include "frontends/onnx/text/syntaxes.h"
#include "frontends/targets/target_file.h"

namespace graphlens {
namespace {

/// Not a `runtime_error`, which the daemon may take for a fault of some file, and go on.
[[noreturn]] void needs_full_build() { throw std::logic_error("this needs the full build: run ./dev build"); }

/// Takes every file, since one that is not plainly ONNX may be another format's.
class OnlyOnnx final : public Frontend {
 public:
  [[nodiscard]] const Dialect& dialect() const override { return onnx::dialect(); }
  [[nodiscard]] Recognition recognise(std::string_view /*head*/) const override { return Recognition::yes; }
  [[nodiscard]] bool owns_extension(std::string_view /*extension*/) const override { return true; }

  [[nodiscard]] std::expected<ReadResult, ReadError> read(const ReadRequest& request) const override {
    if (onnx::frontend().recognise(read_head(*request.source)) < Recognition::yes) needs_full_build();
    auto result = onnx::frontend().read(request);
    if (!result) needs_full_build();
    return result;
  }
};

/// An op that ONNX lacks may be a target's own.
const OpSchema* refuse_unknown_op(std::string_view domain, std::string_view op, std::int64_t version) {
  if (!domain.empty() && onnx::find_op(domain, op, version).schema == nullptr) needs_full_build();
  return nullptr;
}

}  // namespace

Methods all_methods() {
  Methods all = check_methods();
  all.append_range(lifecycle_methods());
  return all;
}

std::span<const Format> formats() {
  static const OnlyOnnx frontend;
  static const auto all = [] {
    onnx::register_ops(refuse_unknown_op);
    return std::to_array<Format>({{.frontend = &frontend}});
  }();
  return all;
}

/// A check suggests only passes that ONNX has.
bool has_pass(const Model& /*model*/, std::string_view /*name*/) { return true; }

std::vector<std::string_view> builtin_target_names() { needs_full_build(); }
std::shared_ptr<const TargetVersions> builtin_versions(std::string_view /*name*/) { needs_full_build(); }
std::vector<std::string> included_files(const Entry& /*document*/) { needs_full_build(); }

TargetVersions read_target(std::span<const std::shared_ptr<const Entry>> /*documents*/,
                           std::span<const Dialect* const> /*dialects*/) {
  needs_full_build();
}

Json verdicts_json(Request& /*request*/, const Analysis& /*analysis*/,
                   std::span<const TargetVerdict> /*verdicts*/) {
  needs_full_build();
}

const TextSyntax& onnx::text::own_syntax() { needs_full_build(); }
const TextSyntax& onnx::text::textproto_syntax() { needs_full_build(); }

proto::RewrittenText onnx::print_model(std::string_view /*encoded*/, TextForm /*form*/,
                                       std::string_view /*original*/, const Task& /*task*/) {
  needs_full_build();
}

// The plugin is linked in.
extern "C" const onnx::Plugin graphlens_onnx_plugin;
extern "C" const proto::Plugin graphlens_protobuf_plugin;
const void* proto::plugin_table(const char* /*name*/) { return &graphlens_onnx_plugin; }
const proto::Plugin& proto::plugin() { return graphlens_protobuf_plugin; }

}  // namespace graphlens
