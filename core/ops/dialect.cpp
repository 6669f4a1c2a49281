#include "core/ops/dialect.h"

namespace graphlens {

AssumedVersion Dialect::assumed_version(const Model& /*model*/, std::string_view /*domain*/) const {
  return {};
}

bool Dialect::may_feed_initializers(const Model& /*model*/) const { return false; }

const Attribute* Dialect::plain_value_of(const Node& /*literal*/) const { return nullptr; }

bool Dialect::has_effect(const Node& /*node*/) const { return false; }

std::vector<std::string> Dialect::op_names() const { return {}; }

SourceOrigin Dialect::origin_of(const Node& /*node*/) const { return {}; }

void Dialect::review(const Analysis& /*analysis*/, std::vector<Diagnostic>& /*found*/) const {}

}  // namespace graphlens
