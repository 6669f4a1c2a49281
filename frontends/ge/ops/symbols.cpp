#include "frontends/ge/ops/symbols.h"

#include <algorithm>
#include <utility>

#include "frontends/ge/dtypes.h"
#include "frontends/ge/ports.h"

namespace graphlens::ge {
namespace {

/// One dtype for a single symbol, and any number for a list. Empty if not even that number is known.
using SymbolValue = std::vector<DType>;

class Symbols {
 public:
  Symbols(OpContext& op, std::span<const Port* const> inputs, SymbolLeeway leeway)
      : op_(op), symbols_(op.schema().type_parameters), inputs_(inputs), leeway_(leeway) {}

  void apply() {
    // A promotion comes after what it promotes.
    for (std::uint32_t symbol = 0; symbol < symbols_.size(); ++symbol) {
      const std::size_t faults = op_.findings().size();
      values_.push_back(evaluate(symbol));
      if (op_.findings().size() > faults) values_.back().clear();
    }
    const bool checks_outputs = op_.findings().empty() && !leeway_.is_compiled && !leeway_.accumulates;
    const auto outputs = bind_ports(op_.schema().outputs, op_.node().details->output_ports, op_.attributes(),
                                    op_.output_count());
    std::size_t instance = 0;
    for (std::uint32_t slot = 0; slot < outputs.size(); ++slot) {
      instance = slot > 0 && outputs[slot] == outputs[slot - 1] ? instance + 1 : 0;
      if (outputs[slot] == nullptr || !outputs[slot]->type_parameter) continue;
      const std::uint32_t symbol = *outputs[slot]->type_parameter;
      const std::size_t position = symbols_[symbol].is_list ? instance : 0;
      DType dtype = position < values_[symbol].size() ? values_[symbol][position] : DType::unknown;
      if (leeway_.accumulates && is_integer(dtype) && bits_of(dtype) < 32) dtype = DType::int32;
      op_.output(slot).type = Type::tensor(dtype);
      if (checks_outputs) check_output(slot, dtype, symbols_[symbol]);
    }
  }

 private:
  static bool allows(const TypeParameter& symbol, DType dtype) {
    return dtype == DType::unknown || symbol.allowed.any || symbol.allowed.tensors.contains(dtype);
  }

  [[nodiscard]] DType stated_input(std::size_t slot) const {
    const std::span<const Declaration> ports = op_.node().details->input_ports;
    return slot < ports.size() ? ports[slot].type.dtype : DType::unknown;
  }

  /// Where the two ends of the edge disagree, that is the fault, and neither can be relied on.
  [[nodiscard]] DType input_dtype(std::size_t slot) const {
    if (!op_.has_input(slot)) return DType::unknown;
    const DType stated = stated_input(slot);
    const DType given = op_.dtype(slot);
    if (stated == DType::unknown) return given;
    return given == DType::unknown || given == stated ? stated : DType::unknown;
  }

  void report(Finding finding) {
    if (leeway_.is_compiled) finding.severity = Severity::warning;
    // A cast would leave the port's descriptor behind.
    if (!finding.blames.empty() && stated_input(finding.blames.front().input) != DType::unknown)
      finding.cast_to = DType::unknown;
    op_.report(std::move(finding));
  }

  SymbolValue evaluate(std::uint32_t position) {
    const TypeParameter& symbol = symbols_[position];
    if (!symbol.promotes.empty()) return promoted(symbol);
    const auto is_bound = [&](const Port* port) {
      return port != nullptr && port->type_parameter == position;
    };
    if (std::ranges::none_of(op_.schema().inputs, [&](const Port& port) { return is_bound(&port); }))
      return from_attribute(symbol);

    std::vector<std::size_t> slots;
    for (std::size_t slot = 0; slot < inputs_.size(); ++slot) {
      if (!is_bound(inputs_[slot])) continue;
      slots.push_back(slot);
      if (allows(symbol, input_dtype(slot))) continue;
      report({.code = Code::type_mismatch,
              .message = fmt::format("is given '{}', which is {}, as input {} ({}), but {} takes {} there",
                                     op_.node().inputs[slot], input_dtype(slot), slot, inputs_[slot]->name,
                                     op_.schema().name, symbol.allowed.tensors),
              .blames = {Blame::dtype(slot)},
              .cast_to = symbol.allowed.tensors.only()});
      return {};
    }
    return symbol.is_list ? shared_list(slots) : SymbolValue{shared_dtype(slots)};
  }

  DType shared_dtype(std::span<const std::size_t> slots) {
    std::optional<std::size_t> first;
    for (const std::size_t slot : slots) {
      if (input_dtype(slot) == DType::unknown) continue;
      if (!first) first = slot;
      if (input_dtype(slot) == input_dtype(*first)) continue;
      // The cast that is offered keeps fractions.
      const bool casts_first = is_float(input_dtype(slot)) && !is_float(input_dtype(*first));
      const std::size_t kept = casts_first ? slot : *first;
      report({.code = Code::type_mismatch,
              .message = fmt::format("needs inputs of one dtype, but '{}' is {} and '{}' is {}",
                                     op_.node().inputs[*first], input_dtype(*first), op_.node().inputs[slot],
                                     input_dtype(slot)),
              .blames = {Blame::dtype(casts_first ? *first : slot), Blame::dtype(kept)},
              .cast_to = input_dtype(kept)});
      return DType::unknown;
    }
    return first ? input_dtype(*first) : DType::unknown;
  }

  SymbolValue shared_list(std::span<const std::size_t> slots) {
    std::vector<std::vector<std::size_t>> lists;
    for (const std::size_t slot : slots) {
      if (lists.empty() || inputs_[lists.back().front()] != inputs_[slot]) lists.emplace_back();
      lists.back().push_back(slot);
    }
    if (lists.empty()) return {};
    for (const auto& list : lists) {
      if (list.size() == lists.front().size()) continue;
      report({.code = Code::arity,
              .message = fmt::format("needs as many inputs '{}' as '{}', but has {} and {}",
                                     inputs_[list.front()]->name, inputs_[slots.front()]->name, list.size(),
                                     lists.front().size()),
              .part = Part::op});
      return {};
    }
    SymbolValue value;
    for (std::size_t position = 0; position < lists.front().size(); ++position) {
      std::vector<std::size_t> column;
      column.reserve(lists.size());
      for (const auto& list : lists) column.push_back(list[position]);
      value.push_back(shared_dtype(column));
    }
    return value;
  }

  SymbolValue from_attribute(const TypeParameter& symbol) {
    const Attribute* attribute = op_.attribute(symbol.name);
    if (attribute == nullptr)
      return symbol.is_list ? SymbolValue() : SymbolValue{symbol.allowed.tensors.only()};
    // Later releases may number more dtypes, but not past a byte.
    constexpr std::int64_t highest_dtype = 255;
    const bool holds_dtypes = attribute->type.kind == AttributeKind::dtype;
    SymbolValue value;
    for (const std::int64_t number : attribute->integers()) {
      value.push_back(holds_dtypes ? static_cast<DType>(number) : dtype_of_api(number));
      const bool is_dtype = number >= 0 && number <= highest_dtype;
      if (is_dtype && allows(symbol, value.back())) continue;
      Finding finding = op_.attribute_finding(
          symbol.name, is_dtype ? fmt::format("{}, but {} takes {} there", value.back(), op_.schema().name,
                                              symbol.allowed.tensors)
                                : fmt::format("{}, which is no dtype's number", number));
      finding.code = is_dtype ? Code::type_mismatch : Code::invalid_dtype;
      report(std::move(finding));
      break;
    }
    return value;
  }

  SymbolValue promoted(const TypeParameter& symbol) {
    SymbolValue value = values_[symbol.promotes.front()];
    for (const std::uint32_t operand : std::span(symbol.promotes).subspan(1)) {
      const SymbolValue& next = values_[operand];
      if (value.empty() || next.empty()) return {};
      if (value.size() != next.size()) {
        report(
            {.code = Code::arity,
             .message = fmt::format("pairs a list of {} tensors with one of {}", value.size(), next.size()),
             .part = Part::op});
        return {};
      }
      std::ranges::transform(value, next, value.begin(), promote);
    }
    return value;
  }

  /// GE's inference overwrites an output's descriptor, so one that differs may only be stale.
  void check_output(std::uint32_t slot, DType expected, const TypeParameter& symbol) {
    const std::span<const Declaration> ports = op_.node().details->output_ports;
    const DType stated = slot < ports.size() ? ports[slot].type.dtype : DType::unknown;
    if (stated == DType::unknown ||
        (expected != DType::unknown ? stated == expected : allows(symbol, stated)))
      return;
    op_.report({.code = Code::type_mismatch,
                .message = fmt::format(
                    "describes output {} as {}, but {} gives {} here", slot, stated, op_.schema().name,
                    expected != DType::unknown ? DTypeSet{expected} : symbol.allowed.tensors),
                .part = Part::output,
                .slot = slot,
                .severity = Severity::warning});
  }

  OpContext& op_;
  std::span<const TypeParameter> symbols_;
  std::span<const Port* const> inputs_;
  SymbolLeeway leeway_;
  std::vector<SymbolValue> values_;
};

}  // namespace

void apply_symbols(OpContext& op, std::span<const Port* const> inputs, SymbolLeeway leeway) {
  Symbols(op, inputs, leeway).apply();
}

}  // namespace graphlens::ge
