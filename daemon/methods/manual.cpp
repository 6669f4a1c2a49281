#include <nlohmann/json.hpp>

#include "core/diagnostics/check.h"
#include "daemon/methods/methods.h"
#include "daemon/methods/targets.h"
#include "daemon/rpc/request.h"

namespace graphlens {
namespace {

Json page_json(Code code) {
  const Check& page = check_of(code);
  Json json;
  json["code"] = name_of(code);
  json["summary"] = page.summary;
  json["meaning"] = page.meaning;
  json["example"] = page.faulty_model();
  json["mended"] = page.mended_model();
  json["flags"] = page.flags;
  json["cure"] = page.cure;
  return json;
}

Json explain(Request& request) {
  const std::string name = request.params().text("code");
  if (const auto code = code_named(name)) return page_json(*code);
  return rule_page_json(request, name);
}

Json list(Request& /*request*/) {
  Json result;
  for (const Code code : all_codes()) result["codes"].push_back(page_json(code));
  return result;
}

}  // namespace

Methods manual_methods() {
  return {{.name = "code/explain", .handle = explain}, {.name = "code/list", .handle = list}};
}

}  // namespace graphlens
