#pragma once

#include <string_view>

namespace google::protobuf {
class Descriptor;
}

namespace graphlens::proto {

using MessageType = google::protobuf::Descriptor;

/// A message type, by its name with its package, from the source of a .proto file that imports none but
/// protobuf's own. Throws `std::logic_error` if the source has a mistake or no such message.
///
/// Protobuf keeps neither the order nor the duplicates of a `map`, so write one as repeated entries. The
/// two read the same, in text and on the wire.
const MessageType& message_type(std::string_view source, std::string_view name);

}  // namespace graphlens::proto
