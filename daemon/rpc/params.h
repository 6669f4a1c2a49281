#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/json.h"

namespace graphlens {

/// A request's parameters, by type. A field that is null counts as absent. Each accessor throws an
/// invalid-params `RpcError` that names the field.
class Params {
 public:
  /// An object, which must outlive this.
  explicit Params(const Json& fields) : fields_(&fields) {}

  /// Null if absent.
  [[nodiscard]] const Json* find(std::string_view field) const;
  [[nodiscard]] bool has(std::string_view field) const { return find(field) != nullptr; }
  [[nodiscard]] const Json& json() const { return *fields_; }

  [[nodiscard]] std::string text(std::string_view field) const;
  [[nodiscard]] std::optional<std::string> optional_text(std::string_view field) const;
  /// An array of strings, or one string. Empty if absent.
  [[nodiscard]] std::vector<std::string> texts(std::string_view field) const;
  /// False if absent.
  [[nodiscard]] bool flag(std::string_view field) const;
  [[nodiscard]] std::optional<std::int64_t> integer(
      std::string_view field, std::int64_t least = 0,
      std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
  /// Must be absolute. The file need not exist.
  [[nodiscard]] std::string path(std::string_view field) const;
  /// The same; a folder that is one model gives the file that holds its graph.
  [[nodiscard]] std::string model_path(std::string_view field = "path") const;

  /// Throws "'FIELD' PROBLEM", as in "'dtype' must be a NumPy name such as float32".
  [[noreturn]] static void reject(std::string_view field, std::string_view problem);

 private:
  const Json* fields_;
};

}  // namespace graphlens
