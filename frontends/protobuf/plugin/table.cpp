#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "frontends/protobuf/plugin/functions.h"
#include "frontends/protobuf/plugin/text_places.h"

namespace graphlens::proto {
namespace {

std::optional<std::string> gunzip(std::string_view compressed, std::uint64_t size) {
  google::protobuf::io::ArrayInputStream source(compressed.data(), static_cast<int>(compressed.size()));
  google::protobuf::io::GzipInputStream stream(&source, google::protobuf::io::GzipInputStream::GZIP);
  std::string bytes;
  const void* piece = nullptr;
  for (int count = 0; bytes.size() <= size && stream.Next(&piece, &count);)
    bytes.append(static_cast<const char*>(piece), static_cast<std::size_t>(count));
  if (bytes.size() != size || stream.ZlibErrorCode() < 0) return std::nullopt;
  return bytes;
}

}  // namespace

extern "C" const Plugin graphlens_protobuf_plugin{.message_type = parse_message_type,
                                                  .parse = parse_textproto,
                                                  .one = TextPlaces::one,
                                                  .all = TextPlaces::all,
                                                  .print = print_text,
                                                  .cursor_at = cursor_in_textproto,
                                                  .gunzip = gunzip};

}  // namespace graphlens::proto
