#include <algorithm>

#include "core/index/labels.h"
#include "core/ir/walk.h"
#include "core/passes/rewriter.h"
#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/versions.h"

namespace graphlens::onnx::passes {
namespace {

std::int64_t ir_version_of(DType dtype) {
  switch (dtype) {
    case DType::bfloat16: return 4;
    case DType::float8_e4m3fn:
    case DType::float8_e4m3fnuz:
    case DType::float8_e5m2:
    case DType::float8_e5m2fnuz: return 9;
    case DType::int4:
    case DType::uint4: return 10;
    case DType::float4_e2m1fn: return 11;
    case DType::float8_e8m0fnu: return 12;
    case DType::int2:
    case DType::uint2: return 13;
    case DType::float6_e2m3fn:
    case DType::float6_e3m2fn: return 14;
    default: return 1;
  }
}

/// Refuses at the first thing in the model that came with a later IR version. Notes that an older reader only
/// skips, such as a node's metadata, do not count.
class IrFeatureCheck {
 public:
  IrFeatureCheck(Rewriter& rewriter, std::int64_t version) : rewriter_(&rewriter), version_(version) {}

  void run() const {
    const Model& model = rewriter_->model();
    const Index& index = rewriter_->index();
    for (const ValueId value : index.values()) check_value(value);
    for_each_tensor(model, [&](const Tensor& tensor) {
      need(ir_version_of(tensor.dtype), {}, "a tensor is {}", tensor.dtype);
    });
    for (const GraphId graph : index.graphs()) {
      if (!index[graph].graph->annotations.empty()) need(5, {}, "the model has quantization annotations");
    }
    if (rewriter_->has_training()) need(7, {}, "the model has training graphs");
    for (const Function& function : model.functions) check_function(function);
    for (const OpsetImport& import : model.opsets) {
      if (!import.domain.empty() || ir_version_for(import.version) <= version_) continue;
      throw Refusal(
          fmt::format("the model imports opset {}, which needs IR version {}; run convert-opset:to={} first",
                      import.version, ir_version_for(import.version), usual_opset({}, version_)));
    }
  }

 private:
  template <class... Args>
  void need(std::int64_t version, NodeId node, fmt::format_string<Args...> what, Args&&... args) const {
    if (version <= version_) return;
    throw Refusal(
        fmt::format("{}, which needs IR version {}", fmt::format(what, std::forward<Args>(args)...), version),
        node);
  }

  void check_value(ValueId value) const {
    const ValueEntry& entry = rewriter_->index()[value];
    // Before IR version 4, each was listed among the inputs, and could not be told from a default.
    if (entry.initializer != nullptr && !initializers_must_be_inputs(rewriter_->model().ir_version))
      need(4, {}, "'{}' is an initializer in today's sense", entry.name);
    if (entry.initializer != nullptr && entry.initializer->sparse != nullptr)
      need(6, {}, "'{}' is a sparse initializer", entry.name);
    const Type& whole = rewriter_->checked().type(value);
    for (const Type* type = &whole; type != nullptr; type = type->element.get()) {
      const bool is_new_kind = type->kind == TypeKind::optional || type->kind == TypeKind::sparse_tensor;
      need(is_new_kind && entry.initializer == nullptr ? 8 : ir_version_of(type->dtype), entry.producer,
           "'{}' is {}", entry.name, without_shapes(whole));
    }
  }

  void check_function(const Function& function) const {
    need(8, {}, "the model defines the function '{}'", function.name);
    const auto has_default = [](const Attribute& parameter) {
      return parameter.type.kind != AttributeKind::undefined;
    };
    if (std::ranges::any_of(function.parameters, has_default))
      need(9, {}, "the function '{}' has a default for an attribute", function.name);
    if (!function.overload.empty()) need(10, {}, "the function '{}' is overloaded", function.name);
  }

  Rewriter* rewriter_;
  std::int64_t version_;
};

void set_ir_version(Rewriter& rewriter, const PassOptions& options) {
  constexpr std::int64_t oldest = 3;
  const std::int64_t version = options.integer("to");
  if (version < oldest || version > newest_ir_version()) {
    throw OptionError(
        fmt::format("set-ir-version sets versions {} to {}, not {}", oldest, newest_ir_version(), version));
  }
  const std::int64_t own = rewriter.model().ir_version;
  if (version == own) return;
  if (!has_opset_imports(own) && rewriter.model().opsets.empty())
    throw Refusal(
        "the model imports no opset, as every IR version from 3 on demands; convert-opset adds one");
  if (version < own || own <= 0) IrFeatureCheck(rewriter, version).run();
  Model& result = rewriter.rebuild_as(rewriter.backend());
  result.ir_version = version;
  if (own > 0) rewriter.backend().update_header(rewriter.model(), result, false);
}

}  // namespace

Pass set_ir_version_pass() {
  return {.name = "set-ir-version",
          .summary = "State another IR version, if it has all that the model uses",
          .run = set_ir_version,
          .options = {{.name = "to", .summary = "The IR version to state"}},
          .repeats = false};
}

}  // namespace graphlens::onnx::passes
