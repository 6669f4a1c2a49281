#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/protobuf/message.h"

namespace graphlens::ge {

/// Recent .om files keep the names of their ops' attributes, and the strings among the values, in tables of
/// the model, and have numbers in their places. This undoes that, from wire format to wire format.
class AttributeTables {
 public:
  /// Takes the tables out of the model's own fields. Nothing if it has none.
  static std::optional<AttributeTables> take_from(std::string& header, std::uint64_t model_size);

  /// A number that is not in its table stays a number. Throws `Malformed` and `PastLimit`.
  std::string expand_op(std::string_view op);

 private:
  proto::WireMessage expand_map(std::string_view message, std::uint32_t number);
  proto::WireMessage expand_value(std::string_view value);
  std::string_view charge(std::string_view text);

  std::vector<std::string> names_;
  /// Parallel to the names.
  std::vector<std::int64_t> holds_strings_;
  std::vector<std::string> strings_;
  /// The bytes that may still be taken from the tables.
  std::uint64_t allowance_ = 0;
};

}  // namespace graphlens::ge
