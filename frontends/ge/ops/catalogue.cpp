#include "frontends/ge/ops/catalogue.h"

#include <map>
#include <ranges>

#include "frontends/ge/ops/read_op.h"
#include "frontends/toml/toml.h"

namespace graphlens::ge {
namespace {

using Catalogue = std::map<std::string, OpSchema, std::less<>>;

Catalogue read_catalogue() {
  const Entry document = parse_toml(catalogue_text(), "ops.toml");
  Catalogue ops;
  for (const Entry& table : document.require("op").list()) {
    const OpSchema schema = read_nameless_op(table);
    for (const Entry& name : table.require("name").items())
      ops.emplace(name.string(), schema).first->second.name = name.string();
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
