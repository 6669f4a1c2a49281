#include <fmt/format.h>

#include <algorithm>

#include "core/checks/checks.h"
#include "core/diagnostics/quirks.h"
#include "core/index/labels.h"
#include "core/io/weights.h"
#include "core/ops/dialect.h"
#include "core/support/hash.h"

namespace graphlens {
namespace {

/// Large twins are read, since dropping one is safe only if they are the same. Nothing else here reads a
/// weight.
bool are_identical(const Model& model, const Tensor& a, const Tensor& b) {
  if (a.dtype != b.dtype || !std::ranges::equal(a.dims, b.dims) || a.sparse != nullptr || b.sparse != nullptr)
    return false;
  if (a.dtype == DType::string) return std::ranges::equal(a.strings, b.strings);
  if (a.place == DataPlace::memory && b.place == DataPlace::memory) return a.bytes == b.bytes;
  const auto digest = [&](const Tensor& tensor) {
    std::uint64_t hash = 0;
    stream_weights(model, tensor, [&](std::string_view piece) { hash = hash_mix(hash, hash_bytes(piece)); });
    return hash;
  };
  try {
    return digest(a) == digest(b);
  } catch (const FileChanged&) {
    throw;
  } catch (const IoError&) {
    return false;
  }
}

Diagnostic duplicate_initializer(const Index& index, ValueId first, ValueId second) {
  const bool is_identical =
      are_identical(index.model(), *index[first].initializer, *index[second].initializer);
  Diagnostic diagnostic{.code = Code::duplicate_initializer,
                        .at = at_value(index, second),
                        .message = fmt::format("initializer '{}' is defined twice, with {} data",
                                               index[second].name, is_identical ? "the same" : "different"),
                        .quirk = quirks::duplicate_initializer};
  diagnostic.fixes.push_back(
      {.title = "Drop the second copy", .safe = is_identical, .edit = edit::RemoveInitializer{second}});
  if (!is_identical)
    diagnostic.help = "Runtimes differ in which of the two they use. Give each its own name.";
  return diagnostic;
}

Diagnostic shadowed_value(const Index& index, ValueId inner) {
  const ValueEntry& entry = index[inner];
  const GraphEntry& graph = index[entry.graph];
  Anchor at = at_node(index, graph.owner, Part::attribute,
                      static_cast<std::size_t>(graph.attribute - index[graph.owner].attributes.data()));
  at.value = entry.name;
  return {.code = Code::shadowed_value,
          .severity = Severity::warning,
          .at = at,
          .message = fmt::format("{} in the {} of {} hides an outer value of that name",
                                 describe(index, inner), graph.attribute->name, describe(index[graph.owner])),
          .help = "Some runtimes refuse this, or read the outer value. Rename one of the two."};
}

/// An unnamed node is elsewhere known by its output, which here would not tell the two apart.
std::string mention(const Node& node, std::string_view determiner) {
  return node.name.empty() ? fmt::format("{} {}", determiner, node.op) : describe(node);
}

bool is_stored(const Index& index, ValueId value) {
  const ValueEntry& entry = index[value];
  return entry.producer ? index.model().dialect->is_literal(index[entry.producer])
                        : entry.kind == ValueKind::initializer;
}

Diagnostic duplicate_output(const Index& index, ValueId first, ValueId second) {
  const ValueEntry& entry = index[second];
  std::string message = fmt::format("input '{}' is listed twice", entry.name);
  if (entry.producer) {
    const std::string earlier =
        index[first].producer
            ? fmt::format("{} already produces", mention(index[index[first].producer], "another"))
            : fmt::format("is already {}",
                          index[first].kind == ValueKind::input ? "an input" : "an initializer");
    message = fmt::format("{} writes '{}', which {}{}", mention(index[entry.producer], "this"), entry.name,
                          earlier, index[first].graph == entry.graph ? "" : " in an enclosing graph");
  }
  // A runtime that makes initializers of literals sees two initializers.
  const bool are_both_stored = is_stored(index, first) && is_stored(index, second);
  return {.code = Code::duplicate_output,
          .at = at_value(index, second),
          .message = std::move(message),
          .help = "Each value has one producer. Rename one of the two, and the inputs that mean it.",
          .quirk = are_both_stored ? quirks::duplicate_initializer : std::string_view()};
}

}  // namespace

void check_redefinitions(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  for (const auto [first, second] : index.redefinitions()) {
    // Two nodes of one name, which is reported as that.
    if (index.values_are_ports() && index[first].producer && index[second].producer) continue;
    if (!index[second].is_ambiguous) {
      found.push_back(shadowed_value(index, second));
    } else if (index[second].kind == ValueKind::initializer) {
      found.push_back(duplicate_initializer(index, first, second));
    } else {
      found.push_back(duplicate_output(index, first, second));
    }
    found.back().related.push_back(
        {at_value(index, first), fmt::format("'{}' is first defined here", index[first].name)});
  }
}

}  // namespace graphlens
