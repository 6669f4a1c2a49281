#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "frontends/protobuf/wire.h"
#include "tests/fuzz/targets.h"

namespace graphlens::fuzz {
namespace {

constexpr auto edge_numbers =
    std::to_array<std::int64_t>({0, 1, 2, 3, 4, 7, -1, -2, -5, 255, 65'536, INT32_MAX, INT32_MIN, 1LL << 32,
                                 1LL << 62, INT64_MAX, INT64_MIN});
constexpr std::size_t most_growth = 16;

/// None if the bytes are no message.
std::vector<proto::Field> fields_of(std::string_view message) {
  std::vector<proto::Field> fields;
  try {
    while (!message.empty()) fields.push_back(proto::take_field(message));
  } catch (const proto::Malformed&) {
    fields.clear();
  }
  return fields;
}

std::string with_number(const proto::Field& field, std::uint64_t number) {
  std::string bytes;
  proto::append_varint(bytes, field.tag);
  proto::append_varint(bytes, number);
  return bytes;
}

std::string with_content(const proto::Field& field, std::string_view content) {
  return with_number(field, content.size()).append(content);
}

/// Gathers the contents of the fields at any depth that have the tag: other names, say, or other attributes.
void gather_kin(std::string_view message, std::uint32_t tag, int depth, std::vector<std::string_view>& kin) {
  for (const proto::Field& field : fields_of(message)) {
    if (depth > 0)
      gather_kin(field.content, tag, depth - 1, kin);
    else if (field.tag == tag || field.number() <= 2)
      kin.push_back(field.content);
  }
}

class Mutator {
 public:
  Mutator(std::string_view root, std::minstd_rand& random) : root_(root), random_(&random) {}

  std::string changed_message(std::string_view message, int depth) {
    const std::vector<proto::Field> fields = fields_of(message);
    if (fields.empty()) return changed_payload(message);
    // Half of the time by size, as a graph is one field among many small ones.
    const proto::Field& field = one_in(2) ? any_of(fields) : field_at(fields, &any_of(message));
    const auto start = static_cast<std::size_t>(field.whole.data() - message.data());
    return std::string(message).replace(start, field.whole.size(), changed_field(field, depth));
  }

 private:
  bool one_in(unsigned count) { return (*random_)() % count == 0; }
  template <class Items>
  const Items::value_type& any_of(const Items& items) {
    return items[(*random_)() % items.size()];
  }
  std::uint64_t any_edge_number() { return static_cast<std::uint64_t>(any_of(edge_numbers)); }

  static const proto::Field& field_at(const std::vector<proto::Field>& fields, const char* byte) {
    return *std::ranges::find_if(
        fields, [&](const proto::Field& field) { return byte < field.whole.data() + field.whole.size(); });
  }

  std::string changed_field(const proto::Field& field, int depth) {
    if (one_in(16)) return {};
    if (one_in(16)) return std::string(field.whole).append(field.whole);
    if (field.tag == proto::varint_tag(field.number()))
      return with_number(field, one_in(2) ? any_edge_number() : (*random_)() % 32);
    if (field.tag != proto::bytes_tag(field.number())) return mutate_bytes(field.whole, field.whole.size());
    if (depth > 0 && one_in(6)) {
      std::vector<std::string_view> kin;
      gather_kin(root_, field.tag, depth, kin);
      return with_content(field, any_of(kin));
    }
    return with_content(field, changed_message(field.content, depth + 1));
  }

  /// A text, packed numbers or a tensor's raw data.
  std::string changed_payload(std::string_view payload) {
    std::string changed(payload);
    const std::size_t width = one_in(2) ? 4 : 8;
    if (one_in(2)) return mutate_bytes(payload, payload.size() + most_growth);
    if (payload.empty() || payload.size() % width != 0) {
      changed.resize((*random_)() % (payload.size() + 1));
      proto::append_varint(changed, any_edge_number());
      return changed;
    }
    const auto number = std::bit_cast<std::array<char, 8>>(any_edge_number());
    return changed.replace((*random_)() % (payload.size() / width) * width, width, number.data(), width);
  }

  std::string_view root_;
  std::minstd_rand* random_;
};

}  // namespace

std::string mutate_message(std::string_view message, std::minstd_rand& random) {
  return Mutator(message, random).changed_message(message, 0);
}

}  // namespace graphlens::fuzz
