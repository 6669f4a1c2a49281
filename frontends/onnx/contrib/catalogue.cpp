#include "frontends/onnx/contrib/catalogue.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "frontends/onnx/contrib/rules.h"

namespace graphlens::onnx {
namespace {

constexpr auto signatures = std::to_array<Signature>({
#include "frontends/onnx/contrib/signatures.inc"
});
static_assert(std::ranges::is_sorted(signatures, {}, &Signature::key));

/// These draw random numbers, or run what the graph does not show.
constexpr auto impure_ops = std::to_array<std::string_view>(
    {"BiasDropout", "BitmaskBiasDropout", "BitmaskDropout", "EPContext", "Sampling", "Snpe"});

}  // namespace

OpSchema schema_of(const Signature& signature) {
  OpSchema schema = parse_signature(signature);
  schema.is_open = true;
  schema.is_pure = !std::ranges::contains(impure_ops, signature.name);
  // The blocked layouts of com.microsoft.nchwc depend on the processor, so its ops have no rules.
  if (signature.domain != "com.microsoft.nchwc") {
    if (const ops::Rule rule = contrib::find_rule(signature.name)) schema.infer = rule;
  }
  return schema;
}

const OpSchema* find_runtime_op(std::string_view domain, std::string_view op) {
  const auto* found = std::ranges::lower_bound(signatures, std::pair(domain, op), {}, &Signature::key);
  if (found == signatures.end() || found->key() != std::pair(domain, op)) return nullptr;

  struct Slot {
    std::once_flag built;
    OpSchema schema;
  };
  // Never destroyed, since a thread may still be analysing when the program ends.
  static auto* const slots = new std::array<Slot, signatures.size()>();
  Slot& slot = (*slots)[static_cast<std::size_t>(found - signatures.begin())];
  std::call_once(slot.built, [&] { slot.schema = schema_of(*found); });
  return &slot.schema;
}

std::vector<std::string_view> runtime_op_names(std::string_view domain) {
  std::vector<std::string_view> names;
  for (const Signature& signature : signatures) {
    if (signature.domain == domain) names.push_back(signature.name);
  }
  return names;
}

}  // namespace graphlens::onnx
