#pragma once

#include <memory>
#include <string_view>

namespace google::protobuf {
class Descriptor;
}

namespace graphlens::proto {

using MessageType = google::protobuf::Descriptor;

/// Message types, from the source of a .proto file that imports none but protobuf's own.
///
/// Protobuf keeps neither the order nor the duplicates of a `map`, so write one as repeated entries. The
/// two read the same, in text and on the wire.
class Schema {
 public:
  /// Throws `std::logic_error` if the source has a mistake.
  explicit Schema(std::string_view source);
  Schema(const Schema&) = delete;
  Schema& operator=(const Schema&) = delete;
  ~Schema();

  /// By its name, with the package if there is one. Throws `std::logic_error` if there is no such message.
  [[nodiscard]] const MessageType& operator[](std::string_view name) const;

 private:
  struct Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace graphlens::proto
