#include "frontends/tensorflow/ops/schemas.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "core/support/spelling.h"
#include "frontends/tensorflow/ops/roles.h"
#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

/// Up to this version, a Placeholder's shape of no axes meant an unknown rank.
constexpr std::int64_t last_producer_without_scalar_placeholders = 21;

void verify_output_sizes(OpContext& op) {
  for (const Fact& output : op.outputs()) {
    const auto sizes = output.type.shape ? numbers_of(*output.type.shape) : std::nullopt;
    if (sizes && !element_count(*sizes) && std::ranges::min(*sizes) > 0)
      op.fail(Code::tensor_size, {}, "would produce {}, whose size overflows", output.type);
  }
}

OpSchema schema_of(const OpDef& def, ops::Rule rule) {
  OpSchema schema = static_cast<const OpSchema&>(def);
  schema.is_pure = is_pure(def);
  schema.stays_on_constants =
      def.name.starts_with("FakeQuant") || def.name.contains("Dequantize") || def.name == "Identity";
  if (def.name == "PartitionedCall" || def.name == "StatefulPartitionedCall") schema.callee_attribute = "f";
  if (rule == nullptr) return schema;
  schema.infer = [rule](OpContext& op) {
    rule(op);
    verify_output_sizes(op);
  };
  return schema;
}

/// An op that a pass brought in from another format lists its outputs' dtypes.
void take_listed_dtypes(OpContext& op) {
  const Attribute* dtypes = op.attribute("_output_types");
  for (std::size_t slot = 0; dtypes != nullptr && slot < op.output_count(); ++slot)
    op.output(slot).type = Type::tensor(dtypes->dtype(slot));
}

bool makes_dataset(const OpDef& def) {
  return def.name.contains("Dataset") && def.outputs.size() == 1 && def.outputs.front().name == "handle";
}

ops::Rule rule_of(const OpDef& def) { return makes_dataset(def) ? infer_scalars : find_rule(def.name); }

struct BuiltSchemas {
  std::mutex mutex;
  /// By op, and by whether it is read in its old meaning.
  std::map<std::pair<const OpDef*, bool>, OpSchema> registered;
  OpSchema lowered{.domain = std::string(lowered_domain),
                   .since_version = 0,
                   .is_open = true,
                   .is_pure = false,
                   .infer = take_listed_dtypes};
};

OpProblem unregistered_op(std::string_view name) {
  Speller speller(name);
  for (const std::string_view known : op_names()) speller.consider(known);
  return {.message = fmt::format(
              "uses an op that TensorFlow {} does not register and the graph's library does not define{}",
              catalogue_release(), did_you_mean(speller)),
          .help =
              "If a plug-in provides it, declare it in graphlens.toml. If it is a function, the library was "
              "dropped."};
}

}  // namespace

OpLookup find_op(std::string_view domain, std::string_view name, std::int64_t producer) {
  // Never freed: a thread may still be analysing while the program exits.
  static BuiltSchemas& built = *new BuiltSchemas;
  if (domain == lowered_domain) return {&built.lowered};
  const OpDef* def = find_op_def(name);
  if (def == nullptr) return {.problem = unregistered_op(name)};

  const bool is_old = name == "Placeholder" && producer <= last_producer_without_scalar_placeholders;
  const std::scoped_lock lock(built.mutex);
  const auto [entry, is_new] = built.registered.try_emplace({def, is_old});
  if (is_new) entry->second = schema_of(*def, is_old ? infer_from_old_shape_attribute : rule_of(*def));
  OpLookup found{&entry->second};
  if (def->removed_in > 0 && producer >= def->removed_in) {
    found.problem = {
        .code = Code::opset_mismatch,
        .message = fmt::format(
            "uses an op that was removed in version {} of GraphDef, and this graph has version {}",
            def->removed_in, producer),
        .help = def->replacement.empty() ? "" : fmt::format("Use {}.", def->replacement)};
  }
  return found;
}

}  // namespace graphlens::tensorflow
