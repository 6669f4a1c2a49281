#include "core/ops/verify_attributes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/diagnostics/quirks.h"
#include "core/ops/dialect.h"
#include "core/support/spelling.h"

namespace graphlens {
namespace {

struct AttributeFault {
  /// The end of "has attribute 'x', which ..."; empty if there is no fault.
  std::string problem;
  Code code = Code::invalid_attribute;
};

AttributeFault dtype_fault(const OpContext& op, const AttributeSchema& expected, DType dtype) {
  if (dtype == DType::unknown) {
    // A tensor without a dtype is reported as such, and this would be the same fault again.
    const Attribute* value = op.attribute("value");
    const bool is_reported =
        value != nullptr && std::ranges::contains(value->tensors(), dtype, &Tensor::dtype);
    return {is_reported || expected.may_be_empty ? "" : "names no dtype", Code::invalid_dtype};
  }
  if (expected.allowed_dtypes.empty() || expected.allowed_dtypes.contains(dtype)) return {};
  return {fmt::format("is {}, but {} takes {}", dtype, label_of(op.schema()), expected.allowed_dtypes),
          Code::type_mismatch};
}

AttributeFault shape_fault(const DeclaredType& stated) {
  for (const DeclaredDim& dim : stated.dims) {
    if (dim.size.value_or(0) < -1)
      return {fmt::format("has the size {}; only -1 stands for an unknown one", *dim.size),
              Code::invalid_shape};
  }
  const Shape shape = type_of(stated).shape;
  const auto sizes = shape ? numbers_of(*shape) : std::nullopt;
  if (!shape || !sizes || element_count(*sizes)) return {};
  return {fmt::format("is {}, whose size overflows", to_string(*shape)), Code::tensor_size};
}

AttributeFault value_fault(const OpContext& op, const Dialect& dialect, const AttributeSchema& expected,
                           const Attribute& given, std::size_t position) {
  switch (given.type.kind) {
    case AttributeKind::dtype: return dtype_fault(op, expected, given.dtype(position));
    case AttributeKind::shape: return shape_fault(given.types()[position]);
    case AttributeKind::string: {
      const std::string_view value = given.strings()[position];
      if (expected.allowed_strings.empty() || std::ranges::contains(expected.allowed_strings, value))
        return {};
      return {fmt::format("is '{}', but must be one of '{}'", value,
                          fmt::join(expected.allowed_strings, "', '"))};
    }
    case AttributeKind::function: {
      const std::string_view name = given.groups()[position].name.text();
      if ((name.empty() && expected.may_be_empty) || op.subgraphs().function(name) != nullptr ||
          dialect.find_op({}, name, 0).schema != nullptr)
        return {};
      return {fmt::format("names the function '{}', but the library has none of that name", name),
              Code::unknown_op};
    }
    default: return {};
  }
}

AttributeFault amount_fault(const OpContext& op, const AttributeSchema& expected, const Attribute& given) {
  const bool is_list = expected.type.is_list;
  const auto amount = is_list ? static_cast<std::int64_t>(given.size()) : op.integer(expected.name, 0);
  if (expected.minimum && amount < *expected.minimum) {
    return {fmt::format("{} {}, but must {} at least {}", is_list ? "has length" : "is", amount,
                        is_list ? "have" : "be", *expected.minimum)};
  }
  const bool counts_ports =
      std::ranges::contains(op.schema().inputs, expected.name, &Port::count_attribute) ||
      std::ranges::contains(op.schema().outputs, expected.name, &Port::count_attribute);
  // As many inputs in the file prove a larger number right.
  if (!counts_ports || (amount >= 0 && std::cmp_less_equal(amount, std::max(most_ports, op.input_count()))))
    return {};
  return {fmt::format("is {}, but a list of ports has 0 to {} tensors", amount, most_ports)};
}

AttributeFault fault_of(const OpContext& op, const Dialect& dialect, const AttributeSchema& expected,
                        const Attribute& given) {
  if (!given.flaw.empty()) return {std::string(given.flaw)};
  if (op.attribute(expected.name) != &given) return {"is given twice"};
  if (expected.type.kind == AttributeKind::undefined) return {};
  if (given.type.kind != AttributeKind::undefined && given.type != expected.type)
    return {fmt::format("is {}, but must be {}", given.type, expected.type)};
  if (!given.reference.empty()) return {};
  // With no type either, it could only be an empty list.
  if (!expected.type.is_list && given.size() == 0) return {"holds no value"};

  AttributeFault fault = amount_fault(op, expected, given);
  for (std::size_t position = 0; position < given.size() && fault.problem.empty(); ++position)
    fault = value_fault(op, dialect, expected, given, position);
  return fault;
}

bool is_sparse_value(const OpSchema& schema, const Attribute& given) {
  return schema.inputs.empty() && given.name == "value" && given.flaw.empty() &&
         given.type.kind == AttributeKind::sparse_tensor;
}

void report_unknown(OpContext& op, std::string_view name, const Conventions& conventions) {
  const auto explain = conventions.explain_unknown_attribute;
  auto [cause, help] = explain != nullptr ? explain(op, name) : Conventions::Explanation();
  Speller speller(name);
  for (const AttributeSchema& known : op.schema().attributes) speller.consider(known.name);
  Finding finding = op.attribute_finding(name, "");
  finding.message = fmt::format("has attribute '{}', which {} does not take{}", name, label_of(op.schema()),
                                cause.empty() ? did_you_mean(speller) : ": " + cause);
  finding.severity = conventions.unknown_attribute;
  finding.help = std::move(help);
  op.report(std::move(finding));
}

/// Empty unless the node has an unknown attribute of nearly that name.
std::string_view misspelling_of(const OpContext& op, std::string_view missing) {
  Speller speller(missing);
  for (const Attribute& attribute : op.attributes()) {
    if (op.schema().attribute(attribute.name.text()) == nullptr) speller.consider(attribute.name.text());
  }
  return speller.nearest().empty() ? std::string_view() : speller.nearest().front();
}

}  // namespace

std::vector<std::string_view> verify_attributes(OpContext& op, const Dialect& dialect,
                                                const Conventions& conventions) {
  const OpSchema& schema = op.schema();
  const bool takes_any = schema.is_open || schema.takes_any_attribute;
  const bool is_strict = conventions.unknown_attribute == Severity::error;
  std::vector<std::string_view> faulty;
  for (const AttributeSchema& expected : schema.attributes) {
    if (!expected.is_required || op.attribute(expected.name) != nullptr) continue;
    faulty.emplace_back(expected.name);
    // A misspelt one is one fault: the unknown attribute if that is an error, and else the missing one.
    const std::string_view misspelt = takes_any ? "" : misspelling_of(op, expected.name);
    if (!misspelt.empty() && is_strict) continue;
    std::string message = fmt::format("lacks the required attribute '{}' ({})", expected.name, expected.type);
    if (!misspelt.empty())
      message += fmt::format("; is '{}' a misspelling of it?", faulty.emplace_back(misspelt));
    op.report({.code = Code::missing_attribute, .message = std::move(message), .part = Part::op});
  }

  // Each finding searches the attributes, and no real node has so many faults.
  constexpr std::size_t most_findings = 100;
  for (const Attribute& given : op.attributes()) {
    const std::string_view name = given.name.text();
    const AttributeSchema* expected = schema.attribute(name);
    AttributeFault fault{std::string(is_strict ? given.flaw : "")};
    if (expected != nullptr) fault = fault_of(op, dialect, *expected, given);
    if (!fault.problem.empty()) {
      faulty.push_back(name);
      if (op.findings().size() >= most_findings) break;
      Finding finding = op.attribute_finding(name, "");
      finding.code = fault.code;
      if (is_sparse_value(schema, given)) finding.quirk = quirks::sparse_value;
      finding.message = fmt::format("has attribute '{}', which {}", name, fault.problem);
      op.report(std::move(finding));
    } else if (expected == nullptr && !takes_any && op.findings().size() < most_findings &&
               !name.starts_with(dialect.wiring_rules().private_prefix) &&
               !std::ranges::contains(faulty, name)) {
      report_unknown(op, name, conventions);
    }
  }
  return faulty;
}

}  // namespace graphlens
