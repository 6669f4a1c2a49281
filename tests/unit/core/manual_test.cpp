#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

#include "core/diagnostics/check.h"
#include "tests/unit/support/paths.h"

namespace graphlens {
namespace {

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// The example, with the one stretch of lines that its mended twin replaces.
std::string as_diff(const Check& page) {
  const auto before = lines_of(page.faulty_model());
  const auto after = lines_of(page.mended_model());
  const auto [removed, added] = std::ranges::mismatch(before, after);
  const auto [removed_end, added_end] = std::mismatch(before.rbegin(), std::reverse_iterator(removed),
                                                      after.rbegin(), std::reverse_iterator(added));
  std::string diff;
  const auto write = [&](char mark, auto first, auto last) {
    for (; first != last; ++first) diff += fmt::format("{} {}\n", mark, *first);
  };
  write(' ', before.begin(), removed);
  write('-', removed, removed_end.base());
  write('+', added, added_end.base());
  write(' ', removed_end.base(), before.end());
  return diff;
}

std::string markdown() {
  std::string text = R"(# Diagnostics

<!-- Generated from core/checks: GRAPHLENS_UPDATE_DOCS=1 ./dev test unit "[manual]" -->

An error is what the format's specification forbids, or what cannot run. What merely follows from a fault is not reported. `graphlens explain CODE` prints a code's section of this page.

The examples are in [ONNX's text syntax](formats.md#onnxs-text-syntax), but for those of `input-order` and `control-flow`, which are [TensorFlow's](tensorflow.md), and that of `layout-mismatch`, which is [GE's](ge.md). Lines marked `-` have the fault, and lines marked `+` mend it.

| Code | Means |
| --- | --- |
)";
  for (const Code code : all_codes()) {
    text += fmt::format("| [`{0}`](#{0}) | {1} |\n", name_of(code), check_of(code).summary);
  }
  for (const Code code : all_codes()) {
    const Check& page = check_of(code);
    text += fmt::format("\n## {}\n\n{} {}\n\n", name_of(code), page.summary, page.meaning);
    if (!page.flags.empty()) text += fmt::format("With `{}`:\n\n", page.flags);
    if (!page.example.empty()) text += fmt::format("```diff\n{}```\n\n", as_diff(page));
    text += fmt::format("**Cure.** {}\n", page.cure);
  }
  return text;
}

TEST_CASE("docs/diagnostics.md is the manual's text", "[manual]") {
  const auto path = source_folder() / "docs/diagnostics.md";
  if (std::getenv("GRAPHLENS_UPDATE_DOCS") != nullptr) std::ofstream(path) << markdown();
  std::ostringstream page;
  page << std::ifstream(path).rdbuf();
  INFO("to renew it: GRAPHLENS_UPDATE_DOCS=1 ./dev test unit '[manual]'");
  const bool is_current = page.str() == markdown();
  CHECK(is_current);
}

}  // namespace
}  // namespace graphlens
