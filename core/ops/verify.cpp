#include "core/ops/verify.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory_resource>
#include <utility>

#include "core/diagnostics/quirks.h"
#include "core/ir/description.h"
#include "core/ops/dialect.h"
#include "core/ops/evaluate.h"
#include "core/ops/verify_attributes.h"

namespace graphlens {
namespace {

constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

std::string count_range(std::size_t least, std::size_t most) {
  if (least == most) return fmt::to_string(least);
  return most == any_number ? fmt::format("at least {}", least) : fmt::format("{} to {}", least, most);
}

std::string port_list(std::span<const Port> ports, std::span<const Attribute> attributes) {
  std::vector<std::string> names;
  for (const Port& port : ports) {
    std::string& name = names.emplace_back(port.name);
    if (port.kind == PortKind::optional) name += "?";
    if (port.kind != PortKind::variadic) continue;
    const auto size = port_size(port, attributes);
    name += size ? fmt::format(": {} by '{}'", *size, port.count_attribute) : "...";
  }
  return fmt::to_string(fmt::join(names, ", "));
}

std::string allowed_types(const TypeSet& allowed) {
  if (!allowed.tensors.empty()) return format_as(allowed.tensors);
  return allowed.containers.size() == 1 ? format_as(allowed.containers.front())
                                        : "certain sequences, maps or optionals";
}

/// Each promotes to any later one, but for the pairs that `promote` names.
constexpr std::array promotion_order{DType::boolean,   DType::uint8,   DType::int8,      DType::int16,
                                     DType::int32,     DType::int64,   DType::float16,   DType::bfloat16,
                                     DType::float32,   DType::float64, DType::complex32, DType::complex64,
                                     DType::complex128};

DType promote(DType a, DType b) {
  if (a == b) return a;
  const bool is_wide_unsigned = a == DType::uint16 || a == DType::uint32 || a == DType::uint64;
  if (is_wide_unsigned && (b == DType::complex64 || b == DType::complex128)) return b;
  const auto [low, high] =
      std::minmax({std::ranges::find(promotion_order, a), std::ranges::find(promotion_order, b)});
  if (high == promotion_order.end()) return DType::unknown;
  if (*low == DType::uint8 && *high == DType::int8) return DType::int16;
  if (*low == DType::float16 && *high == DType::bfloat16) return DType::float32;
  if (*low == DType::float64) return DType::complex128;
  if (*high == DType::complex32 && (*low == DType::bfloat16 || *low == DType::float32))
    return DType::complex64;
  return *high;
}

bool may_depend_on_shapes(Code code) {
  return code != Code::type_mismatch && code != Code::subgraph_signature && code != Code::arity;
}

class Verifier {
 public:
  // NOLINTNEXTLINE(*-member-init): `buffer_` is raw memory.
  Verifier(OpContext& op, const Dialect& dialect)
      : op_(op),
        schema_(op.schema()),
        dialect_(dialect),
        conventions_(dialect.conventions_for(op.node())),
        lists_outputs_(!dialect.wiring_rules().omits_unread_outputs) {
    parameters_.reserve(schema_.type_parameters.size());
    while (parameters_.size() < schema_.type_parameters.size())
      parameters_.push_back({.bindings = std::pmr::vector<Binding>(&memory_)});
    if (!conventions_.describes_ports) return;
    stated_inputs_ = op.node().details->input_ports;
    stated_outputs_ = op.node().details->output_ports;
  }

  void run() {
    if (conventions_.rigor == Conventions::Rigor::none) return;
    if (!conventions_.describes_ports) faulty_attributes_ = verify_attributes(op_, dialect_, conventions_);
    // With an input too many or too few, the others may stand at the wrong ports.
    const bool inputs_fit = verify_ports();
    const bool is_well_formed = inputs_fit && !has_error(op_.findings());

    for (std::size_t index = 0; index < parameters_.size(); ++index) bind_attribute(index);
    for (std::size_t slot = 0; inputs_fit && slot < inputs_.size(); ++slot) bind_input(slot);
    for (std::size_t index = 0; index < parameters_.size(); ++index) bind_promotion(index);
    reset_outputs();
    if (conventions_.rigor == Conventions::Rigor::lenient) return;
    if (op_.findings().empty() && !schema_.accumulates) verify_stated_outputs();

    // In a function's body, an attribute that refers to the caller's has its value only in a call.
    const auto has_value = [](const Attribute& attribute) { return attribute.reference.empty(); };
    if (is_well_formed && schema_.infer && std::ranges::all_of(op_.attributes(), has_value)) run_rule();
  }

 private:
  struct Binding {
    /// Without a shape.
    Type type;
    /// The first input that has it; nothing if an attribute gives it.
    std::optional<std::size_t> slot;
  };

  /// What a type parameter stands for in this node.
  struct Parameter {
    /// One, unless the parameter is a list.
    std::pmr::vector<Binding> bindings;
    /// Of a list: the last value of the first port that has it.
    PortSlot end;
    /// A fault has been reported, so nothing may rest on it.
    bool is_broken = false;
  };

  /// Whether it is known how many values each port has.
  [[nodiscard]] bool are_counted(std::span<const Port> ports) const {
    return conventions_.describes_ports || std::ranges::all_of(ports, [&](const Port& port) {
             return port.count_attribute.empty() ||
                    (port_size(port, op_.attributes()) &&
                     !std::ranges::contains(faulty_attributes_, port.count_attribute));
           });
  }

  bool verify_ports() {
    const std::size_t faults = op_.findings().size();
    const bool are_outputs_counted = are_counted(schema_.outputs);
    if (are_outputs_counted) {
      outputs_.resize(op_.output_count());
      bind_ports(schema_.outputs, stated_outputs_, op_.attributes(), outputs_);
    }
    if (!are_counted(schema_.inputs)) return false;
    inputs_.resize(std::max(op_.input_count(), stated_inputs_.size()));
    bind_ports(schema_.inputs, stated_inputs_, op_.attributes(), inputs_);
    if (!conventions_.describes_ports) {
      verify_count(schema_.inputs, inputs_, Part::input);
      const bool has_extra = outputs_.size() > 1 && outputs_.back().port == nullptr;
      if (are_outputs_counted && (lists_outputs_ || has_extra))
        verify_count(schema_.outputs, outputs_, Part::output);
    } else if (conventions_.rigor == Conventions::Rigor::full) {
      verify_described_inputs();
    }
    return op_.findings().size() == faults;
  }

  void report_arity(std::string message, Part part = Part::op, std::size_t slot = 0) {
    report({.code = Code::arity,
            .message = std::move(message),
            .part = part,
            .slot = static_cast<std::uint32_t>(slot)});
  }

  void verify_count(std::span<const Port> ports, std::span<const PortSlot> slots, Part part) {
    const std::string_view side = part == Part::input ? "input" : "output";
    std::size_t least = 0;
    std::size_t listed = 0;
    bool is_unbounded = schema_.is_open;
    for (const Port& port : ports) {
      if (port.kind != PortKind::variadic) {
        ++listed;
        if (port.kind == PortKind::required) least = listed;
        continue;
      }
      const auto size = port_size(port, op_.attributes());
      least = listed += size.value_or(port.least);
      is_unbounded |= !size;
    }
    const std::size_t most = is_unbounded ? any_number : listed;
    if (const std::size_t count = slots.size(); count < least || count > most) {
      report_arity(fmt::format("has {} {}{}, but {} takes {}{}", count, side, count == 1 ? "" : "s",
                               label_of(schema_), count_range(least, most),
                               ports.empty() ? "" : " (" + port_list(ports, op_.attributes()) + ")"),
                   count > most ? part : Part::op, count > most ? most : 0);
      return;
    }
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      const Port* port = slots[slot].port;
      if (port != nullptr && port->kind == PortKind::required &&
          !(part == Part::input ? op_.has_input(slot) : op_.has_output(slot)))
        report_arity(fmt::format("leaves {} {} ({}) empty, but it is required", side, slot, port->name), part,
                     slot);
    }
  }

  /// Ports that are found by name may be left out anywhere, so counting them says nothing.
  void verify_described_inputs() {
    // A compiler turns constant inputs into attributes of their names.
    const auto is_required = [&](const Port& port) {
      return port.kind != PortKind::optional && port.least > 0 && op_.attribute(port.name) == nullptr;
    };
    for (const Port& port : schema_.inputs) {
      if (!is_required(port) || std::ranges::contains(inputs_, &port, &PortSlot::port)) continue;
      report_arity(fmt::format("lacks its required input '{}'", port.name));
      return;
    }
    for (std::size_t slot = 0; slot < inputs_.size() && op_.findings().empty(); ++slot) {
      const Port* port = inputs_[slot].port;
      const Declaration stated = slot < stated_inputs_.size() ? stated_inputs_[slot] : Declaration();
      const bool is_optional =
          stated.description != nullptr && stated.description->kind == PortKind::optional;
      // An unknown port that has a name of its own is of a later release than the schema.
      const bool is_new = schema_.is_open || (!stated.name.empty() && !stated.name.text().starts_with("__"));
      const bool is_listed = slot < op_.input_count();
      if (port != nullptr && !op_.has_input(slot) && is_required(*port) && !is_optional) {
        report_arity(
            fmt::format("has nothing connected to input {} ({}), which is required", slot, port->name),
            is_listed ? Part::input : Part::op, is_listed ? slot : 0);
      } else if (port == nullptr && op_.has_input(slot) && !is_new) {
        report_arity(fmt::format("reads '{}' as input {}, but {} takes {}", op_.node().inputs[slot], slot,
                                 schema_.name,
                                 schema_.inputs.empty() ? "none" : "only " + port_list(schema_.inputs, {})),
                     Part::input, slot);
      }
    }
  }

  void report(Finding finding) {
    if (conventions_.rigor == Conventions::Rigor::lenient) finding.severity = Severity::warning;
    op_.report(std::move(finding));
  }

  [[nodiscard]] DType stated_dtype(std::size_t slot) const {
    return slot < stated_inputs_.size() ? stated_inputs_[slot].type.dtype : DType::unknown;
  }

  /// Without shapes. Where the two ends of an edge disagree, that is the fault, and neither can be relied on.
  [[nodiscard]] Type input_type(std::size_t slot) const {
    const Type& given = op_.input(slot).type;
    const DType stated = op_.has_input(slot) ? stated_dtype(slot) : DType::unknown;
    if (stated != DType::unknown)
      return given.dtype == DType::unknown || given.dtype == stated ? Type::tensor(stated) : Type();
    return given.is_tensor() ? Type{.kind = given.kind, .dtype = given.dtype} : without_shapes(given);
  }

  /// Unknown where no cast of the input can give `wanted`.
  [[nodiscard]] DType cast_to(std::size_t slot, DType wanted) const {
    // A cast would leave a port's stated dtype behind.
    const bool can_cast = op_.input(slot).type.is_tensor() && bits_of(op_.dtype(slot)) > 0 &&
                          bits_of(wanted) > 0 && !inputs_[slot].port->is_reference &&
                          stated_dtype(slot) == DType::unknown;
    return can_cast ? wanted : DType::unknown;
  }

  void bind_attribute(std::size_t index) {
    const TypeParameter& parameter = schema_.type_parameters[index];
    if (!parameter.is_attribute) return;
    Parameter& state = parameters_[index];
    const AttributeSchema* expected = schema_.attribute(parameter.name);
    const Attribute* given = op_.attribute(parameter.name);
    if (given == nullptr && expected != nullptr && expected->fallback) given = &*expected->fallback;
    state.is_broken = std::ranges::contains(faulty_attributes_, parameter.name);
    if (given == nullptr || state.is_broken) return;

    // Later releases may number more dtypes, but not past a byte.
    constexpr std::int64_t highest_dtype = 255;
    const bool holds_dtypes = given->type.kind == AttributeKind::dtype;
    for (const std::int64_t number : given->integers()) {
      const DType dtype = holds_dtypes ? static_cast<DType>(number) : conventions_.dtype_numbered(number);
      const bool is_dtype = number >= 0 && number <= highest_dtype;
      if (is_dtype && parameter.allowed.allows(state.bindings.emplace_back(Type::tensor(dtype)).type))
        continue;
      Finding finding = op_.attribute_finding(
          parameter.name, is_dtype ? fmt::format("{}, but {} takes {} there", dtype, label_of(schema_),
                                                 parameter.allowed.tensors)
                                   : fmt::format("{}, which is not the number of any dtype", number));
      finding.code = is_dtype ? Code::type_mismatch : Code::invalid_dtype;
      report(std::move(finding));
      state.is_broken = true;
      return;
    }
  }

  void bind_input(std::size_t slot) {
    const auto [port, position] = inputs_[slot];
    if (port == nullptr || !port->type_parameter || parameters_[*port->type_parameter].is_broken) return;
    const TypeParameter& parameter = schema_.type_parameters[*port->type_parameter];
    Parameter& state = parameters_[*port->type_parameter];
    const std::size_t index = parameter.is_list ? position : 0;
    if (state.bindings.size() <= index) state.bindings.resize(index + 1);
    Binding& first = state.bindings[index];
    const Type type = input_type(slot);
    const bool is_bound = first.type.kind != TypeKind::unknown &&
                          (!first.type.is_tensor() || first.type.dtype != DType::unknown);
    const bool is_shared = port->is_homogeneous || parameter.is_list;

    const std::size_t faults = op_.findings().size();
    if (is_bound && !first.slot) {
      if (dtypes_conflict(first.type, type))
        report_input(slot, fmt::format("its attribute '{}' calls for {}", parameter.name, first.type.dtype),
                     first.type.dtype);
    } else if ((!schema_.is_open || conventions_.describes_ports) && !parameter.allowed.allows(type)) {
      report_disallowed_input(slot, parameter.allowed, first.type.dtype);
    } else if (is_shared && !is_bound) {
      first = {type, slot};
    } else if (is_shared && first.slot && dtypes_conflict(first.type, type)) {
      report_mixed_inputs(*first.slot, slot);
    }
    const bool ends_list =
        parameter.is_list && (slot + 1 == inputs_.size() || inputs_[slot + 1].port != port);
    if (ends_list && op_.findings().size() == faults) verify_list_length(state, inputs_[slot]);
    state.is_broken = op_.findings().size() > faults;
  }

  void verify_list_length(Parameter& state, PortSlot end) {
    if (state.end.port == nullptr) state.end = end;
    if (state.end.position == end.position) return;
    report_arity(fmt::format("needs as many inputs '{}' as '{}', but has {} and {}", end.port->name,
                             state.end.port->name, end.position + 1, state.end.position + 1));
  }

  void report_input(std::size_t slot, std::string_view demand, DType cure) {
    const Port& port = *inputs_[slot].port;
    report({.code = port.wrong_type,
            .message = fmt::format("is given '{}', which is {}, as input {} ({}), but {} there",
                                   op_.node().inputs[slot], input_type(slot), slot, port.name, demand),
            .blames = {Blame::dtype(slot)},
            .cast_to = cast_to(slot, cure)});
  }

  void report_disallowed_input(std::size_t slot, const TypeSet& allowed, DType bound) {
    const bool stays_whole = is_integer(op_.dtype(slot)) && allowed.tensors.contains(DType::int64);
    const DType usual = stays_whole ? DType::int64 : DType::float32;
    DType cure = bound != DType::unknown ? bound : allowed.tensors.only();
    if (cure == DType::unknown && allowed.tensors.contains(usual)) cure = usual;
    report_input(slot, fmt::format("{} takes {}", label_of(schema_), allowed_types(allowed)), cure);
  }

  void report_mixed_inputs(std::size_t first, std::size_t second) {
    // The cast that is offered keeps fractions.
    const bool casts_first = is_float(input_type(second).dtype) && !is_float(input_type(first).dtype);
    const auto [cast, kept] = casts_first ? std::pair(first, second) : std::pair(second, first);
    const Type wanted = input_type(kept);
    report({.code = inputs_[second].port->wrong_type,
            .message = fmt::format("needs inputs of one type, but '{}' is {} and '{}' is {}",
                                   op_.node().inputs[first], input_type(first), op_.node().inputs[second],
                                   input_type(second)),
            .blames = {Blame::dtype(cast), Blame::dtype(kept)},
            .cast_to = cast_to(cast, wanted.is_tensor() ? wanted.dtype : DType::unknown)});
  }

  void bind_promotion(std::size_t index) {
    Parameter& state = parameters_[index];
    for (const std::uint32_t operand : schema_.type_parameters[index].promotes) {
      const std::pmr::vector<Binding>& next = parameters_[operand].bindings;
      state.is_broken = parameters_[operand].is_broken || next.empty();
      if (state.bindings.empty()) state.bindings = next;
      if (!state.is_broken && state.bindings.size() != next.size()) {
        report_arity(
            fmt::format("pairs a list of {} tensors with one of {}", state.bindings.size(), next.size()));
        state.is_broken = true;
      }
      if (state.is_broken) return;
      for (std::size_t i = 0; i < next.size(); ++i)
        state.bindings[i].type = Type::tensor(promote(state.bindings[i].type.dtype, next[i].type.dtype));
    }
  }

  /// Null if any type will do.
  [[nodiscard]] const TypeParameter* parameter_of_output(std::size_t slot) const {
    const Port* port = slot < outputs_.size() ? outputs_[slot].port : nullptr;
    return port != nullptr && port->type_parameter ? &schema_.type_parameters[*port->type_parameter]
                                                   : nullptr;
  }

  [[nodiscard]] Type output_type(std::size_t slot) const {
    const TypeParameter* parameter = parameter_of_output(slot);
    if (parameter == nullptr) return {};
    const Parameter& state =
        parameters_[static_cast<std::size_t>(parameter - schema_.type_parameters.data())];
    const std::size_t index = parameter->is_list ? outputs_[slot].position : 0;
    const bool is_shared = outputs_[slot].port->is_homogeneous || parameter->is_list;
    if (is_shared && !state.is_broken && index < state.bindings.size() &&
        state.bindings[index].type.is_tensor()) {
      const DType dtype = state.bindings[index].type.dtype;
      return Type::tensor(schema_.accumulates && is_integer(dtype) && bits_of(dtype) < 32 ? DType::int32
                                                                                          : dtype);
    }
    const TypeSet& allowed = parameter->allowed;
    if (lists_outputs_ && (allowed.any || !allowed.containers.empty())) return {};
    return Type::tensor(state.is_broken && parameter->is_attribute ? DType::unknown : allowed.tensors.only());
  }

  /// Gives each output the dtype that its type parameter implies, and forgets the rest.
  void reset_outputs() {
    for (std::size_t slot = 0; slot < op_.output_count(); ++slot)
      op_.output(slot) = {.type = output_type(slot)};
  }

  /// A compiler's inference overwrites what is stated, so a dtype that differs may only be stale.
  void verify_stated_outputs() {
    for (std::uint32_t slot = 0; slot < stated_outputs_.size(); ++slot) {
      const TypeParameter* parameter = parameter_of_output(slot);
      const DType stated = stated_outputs_[slot].type.dtype;
      if (parameter == nullptr || stated == DType::unknown) continue;
      const DType inferred = op_.output(slot).type.dtype;
      const TypeSet expected =
          inferred != DType::unknown ? TypeSet{.tensors = {inferred}} : parameter->allowed;
      if (expected.allows(Type::tensor(stated))) continue;
      report({.code = Code::type_mismatch,
              .message = fmt::format("describes output {} as {}, but {} gives {} here", slot, stated,
                                     schema_.name, expected.tensors),
              .part = Part::output,
              .slot = slot,
              .severity = Severity::warning});
    }
  }

  void verify_inferred_outputs() {
    for (std::uint32_t slot = 0; slot < outputs_.size(); ++slot) {
      const TypeParameter* parameter = parameter_of_output(slot);
      const Type& type = op_.output(slot).type;
      if (parameter == nullptr || !op_.has_output(slot) || parameter->allowed.allows(type)) continue;
      report({.code = outputs_[slot].port->wrong_type,
              .message = fmt::format("would produce {}, but {} produces only {}", without_shapes(type),
                                     label_of(schema_), allowed_types(parameter->allowed)),
              .part = Part::output,
              .slot = slot,
              .quirk = schema_.inputs.empty() ? quirks::constant_dtype : std::string_view()});
      return;
    }
  }

  void run_rule() {
    const std::size_t earlier = op_.findings().size();
    const bool has_wrong_type = has_error(op_.findings());
    try {
      schema_.infer(op_);
      if (op_.findings().empty() && lists_outputs_ && !schema_.is_open) verify_inferred_outputs();
    } catch (RuleFailure& failure) {
      // Where types do not fit, it may be the attribute that gives one that is wrong.
      const bool doubts_attributes = !may_depend_on_shapes(failure.finding.code);
      for (std::size_t index = 0; doubts_attributes && index < parameters_.size(); ++index)
        parameters_[index].is_broken |= schema_.type_parameters[index].is_attribute;
      op_.report(std::move(failure.finding));
      reset_outputs();
    }
    for (Finding& finding : std::span(op_.findings()).subspan(earlier))
      finding.depends_on_shapes = may_depend_on_shapes(finding.code);
    if (!has_wrong_type) return;

    // The rule ran only for the shapes.
    op_.findings().resize(earlier);
    std::vector<Fact> inferred = op_.outputs();
    reset_outputs();
    for (std::size_t slot = 0; slot < inferred.size(); ++slot) {
      if (inferred[slot].type.is_tensor()) op_.set_shape(slot, std::move(inferred[slot].type.shape));
    }
  }

  OpContext& op_;
  const OpSchema& schema_;
  const Dialect& dialect_;
  Conventions conventions_;
  bool lists_outputs_;
  std::span<const Declaration> stated_inputs_;
  std::span<const Declaration> stated_outputs_;
  std::vector<std::string_view> faulty_attributes_;
  /// Enough for the lists of most nodes, which then cost no allocation.
  std::array<std::byte, 1024> buffer_;
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size()};
  /// The port of each slot.
  std::pmr::vector<PortSlot> inputs_{&memory_};
  std::pmr::vector<PortSlot> outputs_{&memory_};
  std::pmr::vector<Parameter> parameters_{&memory_};
};

}  // namespace

void verify_and_infer(OpContext& op, const Dialect& dialect) { Verifier(op, dialect).run(); }

}  // namespace graphlens
