#include "frontends/onnx/pytorch_origin.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <vector>

#include "core/support/parsing.h"

namespace graphlens::onnx {
namespace {

struct StackFrame {
  std::string_view file;
  std::uint32_t line = 0;
  std::string_view code;
};

std::uint32_t leading_number(std::string_view text) {
  std::uint32_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

/// Innermost first. Python's tracebacks (`File "net.py", line 31, in forward`, then the code) come outermost
/// first; TorchScript's (`net.py(31): forward`) the other way round.
std::vector<StackFrame> parse_frames(std::string_view trace) {
  constexpr std::string_view python_start = "File \"";
  constexpr std::string_view python_middle = "\", line ";
  constexpr std::string_view script_middle = ".py(";
  std::vector<StackFrame> frames;
  bool is_python = false;
  for (const auto part : std::views::split(trace, '\n')) {
    const std::string_view line = trimmed(std::string_view(part), " \t\r");
    if (const std::size_t end = line.find(python_middle);
        line.starts_with(python_start) && end != std::string_view::npos) {
      frames.push_back({line.substr(python_start.size(), end - python_start.size()),
                        leading_number(line.substr(end + python_middle.size()))});
      is_python = true;
    } else if (is_python) {
      if (frames.back().code.empty()) frames.back().code = line;
    } else if (const std::size_t at = line.find(script_middle); at != std::string_view::npos) {
      frames.push_back({line.substr(0, at + script_middle.size() - 1),
                        leading_number(line.substr(at + script_middle.size()))});
    }
  }
  std::erase_if(frames, [](const StackFrame& frame) { return frame.line == 0; });
  if (is_python) std::ranges::reverse(frames);
  return frames;
}

bool is_in_pytorch(const StackFrame& frame) {
  return frame.file.contains("/torch/") || frame.file.contains("\\torch\\") ||
         frame.file.starts_with("torch/");
}

/// From "['', 'encoder', 'encoder.layer.0', 'view_2']": the last scope before the op's own name.
std::string_view innermost_module(std::string_view scopes) {
  std::vector<std::string_view> names;
  bool is_quoted = false;
  for (const auto part : std::views::split(scopes, '\'')) {
    if (is_quoted) names.emplace_back(part);
    is_quoted = !is_quoted;
  }
  const std::string_view module = names.size() >= 2 ? names[names.size() - 2] : std::string_view();
  // The exporter's mark for a node that it made itself.
  return module.starts_with("_empty_nn_module_stack") ? std::string_view() : module;
}

}  // namespace

SourceOrigin pytorch_origin(const Node& node) {
  SourceOrigin origin;
  std::string_view trace = node.details->doc;
  for (const auto& [key, value] : node.details->metadata) {
    if (key == "pkg.torch.onnx.stack_trace") trace = value;
    if (key == "pkg.torch.onnx.name_scopes") origin.module = innermost_module(value);
  }
  const std::vector<StackFrame> frames = parse_frames(trace);
  if (frames.empty()) return origin;
  auto frame = std::ranges::find_if_not(frames, is_in_pytorch);
  if (frame == frames.end()) frame = frames.begin();
  origin.file = frame->file;
  origin.line = frame->line;
  origin.code = frame->code;
  return origin;
}

}  // namespace graphlens::onnx
