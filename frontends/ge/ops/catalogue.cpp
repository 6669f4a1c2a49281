#include "frontends/ge/ops/catalogue.h"

#include <map>
#include <ranges>

#include "core/config/op_reader.h"
#include "core/ops/context.h"
#include "frontends/ge/op_kinds.h"
#include "frontends/ge/ops/bindings.h"
#include "frontends/toml/toml.h"

namespace graphlens::ge {
namespace {

using Catalogue = std::map<std::string, OpSchema, std::less<>>;

void infer_constant(OpContext& op) {
  const Attribute* value = op.attribute("value");
  if (value != nullptr && value->tensors().size() == 1) op.output() = fact_of(*value->tensors().front());
}

Catalogue read_catalogue() {
  const Entry document = parse_toml(catalogue_text(), "ops.toml");
  Catalogue ops;
  for (const Entry& table : document.require("op").list()) {
    const OpSchema schema = read_op_schema(table);
    for (const Entry& name : table.require("name").items()) {
      OpSchema& op = ops[name.string()] = schema;
      op.name = name.string();
      op.since_version = 0;
      if (is_constant_op(op.name)) op.infer = infer_constant;
      bind_to_kind(op);
    }
  }
  return ops;
}

const Catalogue& catalogue() {
  static const Catalogue ops = read_catalogue();
  return ops;
}

}  // namespace

const OpSchema* find_schema(std::string_view op) {
  const auto found = catalogue().find(op);
  return found != catalogue().end() ? &found->second : nullptr;
}

std::vector<std::string> catalogued_ops() { return {std::from_range, std::views::keys(catalogue())}; }

}  // namespace graphlens::ge
