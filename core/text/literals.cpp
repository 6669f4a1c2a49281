#include "core/text/literals.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/ir/description.h"
#include "core/ir/elements.h"

namespace graphlens {
namespace {

constexpr std::size_t most_tensor_elements = 8;
constexpr std::size_t most_list_items = 16;
constexpr std::size_t most_string_bytes = 80;

constexpr auto bare_bytes = [] {
  std::array<bool, 256> bare{};
  for (const char character : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                               "0123456789_./:-+$")) {
    bare.at(static_cast<unsigned char>(character)) = true;
  }
  return bare;
}();

bool is_bare(char character) { return bare_bytes[static_cast<unsigned char>(character)]; }
bool is_beyond_ascii(char character) { return static_cast<unsigned char>(character) >= 0x80; }

std::string quoted(std::string_view text) { return fmt::format("{:?}", text); }

std::string spell_string(std::string_view text) {
  if (text.size() <= most_string_bytes) return quoted(text);
  return quoted(text.substr(0, most_string_bytes)) + "...";
}

/// The fewest digits that give the number back, and never those of an integer.
std::string spell_real(double number, bool is_double) {
  std::string text = is_double ? fmt::to_string(number) : fmt::to_string(static_cast<float>(number));
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

std::string spell_element(const Tensor& tensor, std::size_t index) {
  if (tensor.dtype == DType::string) return spell_string(tensor.strings[index]);
  const bool is_double = tensor.dtype == DType::float64 || tensor.dtype == DType::complex128;
  const Element element = element_at(tensor.bytes, tensor.dtype, index);
  if (const auto* truth = std::get_if<bool>(&element)) return fmt::to_string(*truth);
  if (const auto* integer = std::get_if<std::int64_t>(&element)) return fmt::to_string(*integer);
  if (const auto* natural = std::get_if<std::uint64_t>(&element)) return fmt::to_string(*natural);
  if (const auto* real = std::get_if<double>(&element)) return spell_real(*real, is_double);
  const auto& complex = std::get<std::complex<double>>(element);
  return fmt::format("({}, {})", spell_real(complex.real(), is_double),
                     spell_real(complex.imag(), is_double));
}

/// How many elements are shown: all or none.
std::size_t shown_elements(const Tensor& tensor) {
  const auto count = static_cast<std::size_t>(element_count(tensor.dims).value_or(0));
  if (count > most_tensor_elements) return 0;
  const bool is_at_hand = tensor.dtype == DType::string
                              ? tensor.strings.size() == count
                              : has_readable_elements(tensor.dtype) && has_raw_data_in_memory(tensor);
  return is_at_hand ? count : 0;
}

std::string spell_item(std::int64_t integer) { return fmt::to_string(integer); }
std::string spell_item(float real) { return spell_real(real, false); }
std::string spell_item(std::string_view text) { return spell_string(text); }
std::string spell_item(const Tensor* tensor) { return spell_tensor(*tensor); }
std::string spell_item(const Graph* /*graph*/) { return "graph"; }
std::string spell_item(const DeclaredType& type) { return spell_type(type_of(type)); }
std::string spell_item(const Declaration& description) { return spell_port(description); }

std::string spell_item(const AttributeGroup& group) {
  std::string text = spell_name(group.name.text());
  for (const Attribute& attribute :
       group.attributes.first(std::min(group.attributes.size(), most_list_items))) {
    text += fmt::format("{}{}={}", &attribute == group.attributes.data() ? "(" : ", ",
                        spell_name(attribute.name.text()), spell_value(attribute));
  }
  if (group.attributes.size() > most_list_items) text += ", ...";
  return group.attributes.empty() ? text : text + ")";
}

template <class Item>
std::string spell_item(std::span<const Item> list);

std::string spell_items(std::monostate /*nothing*/) { return {}; }

template <class Item, class Spell>
std::string spell_items(std::span<const Item> items, Spell spell) {
  std::string text;
  for (const Item& item : items.first(std::min(items.size(), most_list_items))) {
    if (!text.empty()) text += ", ";
    text += spell(item);
  }
  if (items.size() > most_list_items) text += fmt::format(", ... {} more", items.size() - most_list_items);
  return text;
}

template <class Item>
std::string spell_items(std::span<const Item> items) {
  return spell_items(items, [](const Item& item) { return spell_item(item); });
}

template <class Item>
std::string spell_item(std::span<const Item> list) {
  return "[" + spell_items(list) + "]";
}

std::string spell_values(const Attribute& attribute) {
  switch (attribute.type.kind) {
    case AttributeKind::boolean:
      return spell_items(attribute.integers(),
                         [](std::int64_t truth) { return truth != 0 ? "true" : "false"; });
    case AttributeKind::dtype:
      return spell_items(attribute.integers(),
                         [](std::int64_t dtype) { return name_of(static_cast<DType>(dtype)); });
    case AttributeKind::bytes:
      return spell_items(attribute.strings(),
                         [](std::string_view bytes) { return fmt::format("<{} bytes>", bytes.size()); });
    case AttributeKind::shape:
      return spell_items(attribute.types(), [](const DeclaredType& declared) {
        const Shape shape = type_of(declared).shape;
        return shape ? to_string(*shape) : "?";
      });
    default: return std::visit([](auto held) { return spell_items(held); }, attribute.values);
  }
}

std::string spell_ranges(std::span<const SizeRange> ranges) {
  return "[" +
         spell_items(ranges,
                     [](const SizeRange& range) {
                       return range.high < 0 ? fmt::format("{}..", range.low)
                                             : fmt::format("{}..{}", range.low, range.high);
                     }) +
         "]";
}

}  // namespace

Element element_at(std::string_view raw, DType dtype, std::size_t index) {
  if (dtype == DType::boolean) return integer_at(raw, dtype, index) != 0;
  if (dtype == DType::uint64) return static_cast<std::uint64_t>(integer_at(raw, dtype, index));
  if (is_integer(storage_of(dtype)) || dtype == DType::uint1) return integer_at(raw, dtype, index);
  if (!is_complex(dtype)) return real_at(raw, dtype, index);
  DType part = dtype == DType::complex64 ? DType::float32 : DType::float64;
  if (dtype == DType::complex32) part = DType::float16;
  return std::complex(real_at(raw, part, 2 * index), real_at(raw, part, (2 * index) + 1));
}

std::string spell_name(std::string_view name) {
  if (name.empty()) return "_";
  if (name != "_" && std::ranges::all_of(name, is_bare)) return std::string(name);
  std::string escaped = quoted(name);
  const bool is_word = name != "_" && escaped.size() == name.size() + 2 &&
                       std::ranges::all_of(name, [](char c) { return is_bare(c) || is_beyond_ascii(c); });
  return is_word ? std::string(name) : escaped;
}

std::string spell_op(Name domain, Name op, Name overload) {
  std::string text = domain.empty() ? std::string() : spell_name(domain.text()) + "::";
  text += spell_name(op.text());
  if (!overload.empty()) text += ":" + spell_name(overload.text());
  return text;
}

std::string spell_type(const Type& type) {
  std::string text = format_as(type);
  // The names of dimensions come from the model.
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return text;
  text = quoted(std::string_view(text));
  return text.substr(1, text.size() - 2);
}

std::string spell_port(const Declaration& port) {
  const Type type = type_of(port.type);
  std::string text = spell_type(type);
  if (port.description == nullptr) return text;
  const TensorDescription& description = *port.description;
  if (!description.shape_range.empty()) text += " within " + spell_ranges(description.shape_range);
  Type origin = type_of(description.origin);
  if (origin.kind == TypeKind::unknown) return text;
  if (origin.dtype == DType::unknown) origin.dtype = type.dtype;
  if (refine(origin, type) != type || !description.origin_shape_range.empty())
    text += " from " + spell_type(origin);
  if (!description.origin_shape_range.empty())
    text += " within " + spell_ranges(description.origin_shape_range);
  return text;
}

std::string spell_type(const Tensor& tensor) {
  return fmt::format("{}{}[{}]", tensor.sparse != nullptr ? "sparse " : "", tensor.dtype,
                     fmt::join(tensor.dims, ", "));
}

std::string spell_tensor(const Tensor& tensor) {
  std::string text = spell_type(tensor);
  const std::size_t count = shown_elements(tensor);
  for (std::size_t i = 0; i < count; ++i) {
    text += i == 0 ? " {" : ", ";
    text += spell_element(tensor, i);
  }
  if (count > 0) text += '}';
  return text;
}

std::string spell_value(const Attribute& attribute) {
  if (!attribute.reference.empty()) return "@" + spell_name(attribute.reference.text());
  const std::string items = spell_values(attribute);
  if (attribute.type.is_list) return "[" + items + "]";
  return items.empty() ? "?" : items;
}

}  // namespace graphlens
