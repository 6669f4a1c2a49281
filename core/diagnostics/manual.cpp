#include "core/diagnostics/manual.h"

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "core/diagnostics/manual_text.h"

namespace graphlens {
namespace {

std::string whole_example(const ManualEntry& entry) {
  if (!entry.example.starts_with("\nmain ")) return std::string(entry.example.substr(1));
  return std::string(R"(<ir_version: 8, opset_import: ["": 17]>)").append(entry.example);
}

class Manual {
 public:
  Manual() {
    for (const ManualEntry& entry : manual_entries()) {
      ManualPage& page = pages_.emplace_back(ManualPage{
          .summary = entry.summary, .meaning = entry.meaning, .flags = entry.flags, .cure = entry.cure});
      page.example = models_.emplace_back(whole_example(entry));
      page.mended = models_.emplace_back(page.example)
                        .replace(page.example.find(entry.fault), entry.fault.size(), entry.mend);
    }
  }

  [[nodiscard]] const ManualPage& page(Code code) const { return pages_[std::to_underlying(code)]; }

 private:
  /// What the pages' examples view.
  std::deque<std::string> models_;
  std::vector<ManualPage> pages_;
};

}  // namespace

const ManualPage& manual_page(Code code) {
  static const Manual manual;
  return manual.page(code);
}

}  // namespace graphlens
