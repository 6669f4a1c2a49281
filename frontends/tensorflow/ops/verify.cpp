#include "frontends/tensorflow/ops/verify.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <utility>

#include "core/ops/evaluate.h"
#include "core/support/spelling.h"

namespace graphlens::tensorflow {
namespace {

bool size_overflows(const Shape& shape) {
  if (!shape) return false;
  std::int64_t count = 1;
  bool overflows = false;
  for (const Dim& dim : *shape) {
    if (!dim.is_number() || dim.number() <= 0) return false;
    overflows |= __builtin_mul_overflow(count, dim.number(), &count);
  }
  return overflows;
}

class NodeVerifier {
 public:
  NodeVerifier(OpContext& op, const OpDef& def) : op_(op), def_(def) {}

  /// Whether a rule can rely on the attributes and on the number of inputs.
  bool verify() {
    for (const AttrDef& expected : def_.attributes) verify_attribute(expected);
    for (const Attribute& attribute : op_.attributes()) {
      const std::string_view name = attribute.name.text();
      if (!name.starts_with('_') && def_.attribute(name) == nullptr) report_foreign(name);
    }
    if (verify_input_count()) verify_input_dtypes();
    return is_well_formed_;
  }

  /// Forgets all else about the outputs.
  void set_output_dtypes() const {
    for (Fact& output : op_.outputs()) output = {.type = {.kind = TypeKind::tensor}};
    for_each_tensor(def_.outputs, [&](std::size_t slot, PortPlace place) {
      if (!is_in_doubt(place.port->type_attribute))
        op_.output(slot).type.dtype = dtype_at(place, op_.attributes());
    });
  }

 private:
  template <class Visit>
  void for_each_tensor(std::span<const ArgDef> ports, Visit visit) const {
    std::size_t slot = 0;
    for (const ArgDef& port : ports) {
      const auto size = port_size(port, op_.attributes());
      if (!size || is_in_doubt(port.number_attribute)) return;
      for (std::size_t position = 0; position < *size; ++position) visit(slot++, PortPlace{&port, position});
    }
  }

  [[nodiscard]] bool is_in_doubt(const AttrDef* attribute) const {
    return std::ranges::contains(in_doubt_, attribute);
  }

  void reject(const AttrDef& expected, Code code, std::string_view problem) {
    Finding finding = op_.attribute_finding(expected.name, "");
    finding.code = code;
    finding.message = fmt::format("has attribute '{}', which {}", expected.name, problem);
    op_.report(std::move(finding));
    in_doubt_.push_back(&expected);
    is_well_formed_ = false;
  }

  void verify_attribute(const AttrDef& expected) {
    const Attribute* given = op_.attribute(expected.name);
    if (given == nullptr) {
      if (expected.is_required) report_missing(expected);
    } else if (!given->reference.empty()) {
      is_well_formed_ = false;
    } else if (!given->flaw.empty()) {
      reject(expected, Code::invalid_attribute, given->flaw);
    } else if (given->type != expected.type && (!expected.type.is_list || given->size() > 0)) {
      const std::string_view is = given->size() == 0 ? "empty" : format_as(given->type);
      reject(expected, Code::invalid_attribute, fmt::format("is {}, but must be {}", is, expected.type));
    } else {
      verify_minimum(expected, *given);
      verify_values(expected, *given);
    }
  }

  void verify_minimum(const AttrDef& expected, const Attribute& given) {
    if (!expected.minimum || given.size() > most_ports) return;
    const bool is_list = expected.type.is_list;
    const std::int64_t amount =
        is_list ? static_cast<std::int64_t>(given.size()) : op_.integer(expected.name, 0);
    if (amount >= *expected.minimum) return;
    reject(expected, Code::invalid_attribute,
           fmt::format("{} {}, but must {} at least {}", is_list ? "has length" : "is", amount,
                       is_list ? "have" : "be", *expected.minimum));
  }

  void verify_values(const AttrDef& expected, const Attribute& given) {
    for (std::size_t position = 0; position < given.size() && !is_in_doubt(&expected); ++position) {
      switch (expected.type.kind) {
        case AttributeKind::dtype: verify_dtype(expected, given.dtype(position)); break;
        case AttributeKind::string: verify_string(expected, given.strings()[position]); break;
        case AttributeKind::shape: verify_shape(expected, given.types()[position]); break;
        case AttributeKind::function: verify_function(expected, given.groups()[position].name); break;
        default: return;
      }
    }
  }

  void verify_dtype(const AttrDef& expected, DType dtype) {
    if (dtype == DType::unknown) {
      // A tensor without a dtype is reported as such, and this would be the same fault again.
      const Attribute* value = op_.attribute("value");
      if (value != nullptr && std::ranges::contains(value->tensors(), dtype, &Tensor::dtype)) return;
      // Some ops state "no dtype" by default.
      if (expected.fallback && !expected.type.is_list && expected.fallback->dtype() == dtype) return;
      reject(expected, Code::invalid_dtype, "names no dtype");
    } else if (!expected.allowed_dtypes.empty() && !expected.allowed_dtypes.contains(dtype)) {
      reject(expected, Code::type_mismatch,
             fmt::format("is {}, but {} takes {}", dtype, def_.name, expected.allowed_dtypes));
    }
  }

  void verify_string(const AttrDef& expected, std::string_view value) {
    if (expected.allowed_strings.empty() || std::ranges::contains(expected.allowed_strings, value)) return;
    reject(
        expected, Code::invalid_attribute,
        fmt::format("is '{}', but must be one of '{}'", value, fmt::join(expected.allowed_strings, "', '")));
  }

  void verify_shape(const AttrDef& expected, const DeclaredType& stated) {
    for (const DeclaredDim& dim : stated.dims) {
      if (dim.size.value_or(0) >= -1) continue;
      reject(expected, Code::invalid_shape,
             fmt::format("has the size {}; only -1 stands for an unknown one", *dim.size));
      return;
    }
    if (const Shape shape = type_of(stated).shape; size_overflows(shape))
      reject(expected, Code::tensor_size, fmt::format("is {}, whose size overflows", to_string(*shape)));
  }

  void verify_function(const AttrDef& expected, Name function) {
    const bool may_be_empty = !expected.is_required || def_.name.contains("Xla");
    if ((function.empty() && may_be_empty) || op_.subgraphs().function(function.text()) != nullptr ||
        find_op_def(function.text()) != nullptr)
      return;
    reject(expected, Code::unknown_op,
           fmt::format("names the function '{}', but the library has none of that name", function));
  }

  void report_missing(const AttrDef& expected) {
    Speller speller(expected.name);
    for (const Attribute& attribute : op_.attributes()) {
      if (def_.attribute(attribute.name.text()) == nullptr) speller.consider(attribute.name.text());
    }
    std::string message = fmt::format("lacks the required attribute '{}' ({})", expected.name, expected.type);
    for (const std::string_view misspelt : speller.nearest()) {
      message += fmt::format("; is '{}' a misspelling of it?", misspelt);
      misspelt_.push_back(misspelt);
    }
    op_.report({.code = Code::missing_attribute, .message = std::move(message), .part = Part::op});
    in_doubt_.push_back(&expected);
    is_well_formed_ = false;
  }

  void report_foreign(std::string_view name) {
    if (std::ranges::contains(misspelt_, name)) return;
    Speller speller(name);
    for (const AttrDef& known : def_.attributes) speller.consider(known.name);
    Finding finding = op_.attribute_finding(name, "");
    finding.severity = Severity::warning;
    finding.message =
        fmt::format("has attribute '{}', which {} does not take{}", name, def_.name, did_you_mean(speller));
    finding.help = "TensorFlow 2 ignores it; TensorFlow 1 refuses the graph.";
    if (def_.name == "Squeeze" && name == "axis") {
      finding.message = op_.attribute("squeeze_dims") != nullptr
                            ? "has both 'axis' and 'squeeze_dims', and TensorFlow obeys only 'squeeze_dims'"
                            : "has 'axis', which TensorFlow ignores: without 'squeeze_dims', it squeezes "
                              "every axis of size 1";
      finding.help =
          "'axis' is the name of Python's argument. In a graph, state the axes in 'squeeze_dims' alone.";
    }
    op_.report(std::move(finding));
  }

  bool verify_input_count() {
    for (const std::vector<ArgDef>* ports : {&def_.inputs, &def_.outputs}) {
      for (const ArgDef& port : *ports) verify_list_length(port);
    }
    const auto expected = tensor_count(def_.inputs, op_.attributes());
    const auto is_uncounted = [&](const ArgDef& port) {
      return port.is_list() &&
             is_in_doubt(port.number_attribute != nullptr ? port.number_attribute : port.type_attribute);
    };
    if (!expected || std::ranges::any_of(def_.inputs, is_uncounted)) return is_well_formed_ = false;
    const std::size_t count = op_.input_count();
    if (count == *expected) return true;

    std::vector<std::string> names;
    for (const ArgDef& port : def_.inputs) {
      const AttrDef* counter = port.number_attribute != nullptr ? port.number_attribute : port.type_attribute;
      names.push_back(port.is_list() ? fmt::format("{}: {} by '{}'", port.name,
                                                   *port_size(port, op_.attributes()), counter->name)
                                     : std::string(port.name));
    }
    op_.report(
        {.code = Code::arity,
         .message = fmt::format("has {} input{}, but {} takes {}{}", count, count == 1 ? "" : "s", def_.name,
                                *expected, names.empty() ? "" : fmt::format(" ({})", fmt::join(names, ", "))),
         .part = count > *expected ? Part::input : Part::op,
         .slot = count > *expected ? static_cast<std::uint32_t>(*expected) : 0});
    return is_well_formed_ = false;
  }

  void verify_list_length(const ArgDef& port) {
    if (port.number_attribute == nullptr || is_in_doubt(port.number_attribute)) return;
    const std::int64_t length = op_.integer(port.number_attribute->name, 0);
    // So many inputs stand in the file, and prove the number right.
    if (length >= 0 && std::cmp_less_equal(length, std::max(most_ports, op_.input_count()))) return;
    reject(*port.number_attribute, Code::invalid_attribute,
           fmt::format("is {}, but a list of ports has 0 to {} tensors", length, most_ports));
  }

  void verify_input_dtypes() {
    for_each_tensor(def_.inputs, [&](std::size_t slot, PortPlace place) {
      const DType given = op_.dtype(slot);
      const DType expected = dtype_at(place, op_.attributes());
      if (given == expected || given == DType::unknown || expected == DType::unknown ||
          is_in_doubt(place.port->type_attribute))
        return;
      report_input_dtype(slot, *place.port, expected);
    });
  }

  void report_input_dtype(std::size_t slot, const ArgDef& port, DType expected) {
    const bool is_predicate =
        def_.name == "LoopCond" || (def_.name.ends_with("Switch") && port.name == "pred");
    const AttrDef* attribute = port.type_attribute;
    const bool can_cast = bits_of(expected) > 0 && bits_of(op_.dtype(slot)) > 0 && !port.is_reference;
    op_.report({.code = is_predicate ? Code::control_flow : Code::type_mismatch,
                .message = fmt::format("is given '{}', which is {}, as input {} ({}), but {} {} there",
                                       op_.node().inputs[slot], op_.dtype(slot), slot, port.name,
                                       attribute != nullptr
                                           ? fmt::format("its attribute '{}' calls for", attribute->name)
                                           : fmt::format("{} takes", def_.name),
                                       expected),
                .blames = {Blame::dtype(slot)},
                .cast_to = can_cast ? expected : DType::unknown});
    // It may be the attribute that is wrong, so the outputs cannot go by it.
    if (attribute != nullptr) in_doubt_.push_back(attribute);
  }

  OpContext& op_;
  const OpDef& def_;
  std::vector<const AttrDef*> in_doubt_;
  std::vector<std::string_view> misspelt_;
  bool is_well_formed_ = true;
};

void run_shape_rule(OpContext& op, ShapeRule rule) {
  rule(op);
  for (const Fact& output : op.outputs()) {
    if (size_overflows(output.type.shape))
      op.fail(Code::tensor_size, {}, "would produce {}, whose size overflows", output.type);
  }
}

}  // namespace

DType dtype_at(PortPlace place, std::span<const Attribute> attributes) {
  const AttrDef* def = place.port->type_attribute;
  if (def == nullptr) return place.port->dtype;
  const Attribute* value = value_of(*def, attributes);
  return value != nullptr ? value->dtype(def->type.is_list ? place.position : 0) : DType::unknown;
}

void verify_and_infer(OpContext& op, const OpDef& def, ShapeRule rule) {
  NodeVerifier verifier(op, def);
  const bool is_well_formed = verifier.verify();
  verifier.set_output_dtypes();
  if (!is_well_formed || rule == nullptr) return;

  const bool has_wrong_dtype = has_error(op.findings());
  try {
    run_shape_rule(op, rule);
  } catch (RuleFailure& failure) {
    verifier.set_output_dtypes();
    if (failure.finding.code == Code::type_mismatch || failure.finding.code == Code::subgraph_signature) {
      for (Fact& output : op.outputs()) output.type.dtype = DType::unknown;
    } else {
      failure.finding.depends_on_shapes = true;
    }
    if (!has_wrong_dtype) op.report(std::move(failure.finding));
  }
  if (!has_wrong_dtype) return;
  // The rule ran only for the shapes.
  for (Fact& output : op.outputs()) output = {.type = Type::tensor(output.type.dtype, output.type.shape)};
}

}  // namespace graphlens::tensorflow
