#include "core/diagnostics/check.h"

#include <array>
#include <utility>

#include "core/index/index.h"

namespace graphlens {
namespace {

constexpr std::array all_checks{
#define CODE(name) &checks::name,
#include "core/diagnostics/codes.def"
#undef CODE
};

}  // namespace

std::string Check::faulty_model() const {
  if (example.empty()) return {};
  if (!example.starts_with("\nmain ")) return std::string(example.substr(1));
  return std::string(R"(<ir_version: 8, opset_import: ["": 17]>)").append(example);
}

std::string Check::mended_model() const {
  std::string model = faulty_model();
  return model.replace(model.find(fault), fault.size(), mend);
}

const Check& check_of(Code code) { return *all_checks[std::to_underlying(code)]; }

Checks run_checks(CheckStage stage, const CheckContext& context, const Checks& known_clean) {
  Checks clean;
  for (const Check* check : all_checks) {
    if (check->run == nullptr || check->stage != stage) continue;
    context.task.throw_if_cancelled();
    const std::size_t found_before = context.found.size();
    if (!std::ranges::contains(known_clean, check)) check->run(context);
    if (check->stays_clean != nullptr && context.found.size() == found_before) clean.push_back(check);
  }
  return clean;
}

Checks still_clean(Checks clean_before, const Index& before, const Index& now) {
  const IndexPatch* patch = now.patch_from(before);
  std::erase_if(clean_before, [&](const Check* check) {
    return patch == nullptr || !check->stays_clean({before, now, *patch});
  });
  return clean_before;
}

void drop_effects_of_syntax_errors(const Index& index, std::vector<Diagnostic>& found) {
  std::erase_if(found, [&](const Diagnostic& diagnostic) {
    const bool is_at_broken_node = diagnostic.at.node && index[diagnostic.at.node].op.empty();
    return is_at_broken_node || check_of(diagnostic.code).needs_whole_model;
  });
}

}  // namespace graphlens
