#include "frontends/ge/reader/container.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "frontends/protobuf/reading.h"

namespace graphlens::ge {
namespace {

/// Offsets within the header.
namespace om_header {
constexpr std::size_t version = 8, length = 76, is_encrypted = 80, model_count = 156, old_platform = 156,
                      platform = 160, wide_length = 184, size = 256;
}

constexpr std::uint32_t first_om_version = 0x10000000;
constexpr std::size_t platform_length = 20;
constexpr std::uint32_t most_partitions = 4096;
constexpr std::uint32_t graph_partition = 0;
constexpr std::uint32_t weight_partition = 1;

template <class Number>
Number number_at(std::string_view bytes, std::size_t offset) {
  Number number = 0;
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

std::unexpected<ReadError> damaged_om(std::string_view cause) {
  return std::unexpected(
      ReadError{fmt::format("the .om file is damaged: {}", cause), "Copy or compile the model again."});
}

std::unexpected<ReadError> short_om(const ByteSource& source, std::uint64_t start, std::uint64_t length) {
  return std::unexpected(
      proto::cut_off_error(proto::CutOff(start + std::min(length, UINT64_MAX - start)), source.size()));
}

std::expected<Container, ReadError> read_partitions(const ByteSource& source, bool is_wide) {
  const std::size_t count_size = is_wide ? 8 : 4;
  const std::size_t entry_size = 3 * count_size;
  const std::string table =
      read_range(source, {om_header::size, count_size + (most_partitions * entry_size)});
  if (table.size() < count_size) return short_om(source, om_header::size, count_size);
  const auto count = number_at<std::uint32_t>(table, 0);
  if (count == 0 || count > most_partitions)
    return damaged_om(
        fmt::format("its table lists {} partitions, and there can be 1 to {}", count, most_partitions));
  const std::size_t table_size = count_size + (count * entry_size);
  if (table.size() < table_size) return short_om(source, om_header::size, table_size);

  Container container{.kind = "om"};
  bool has_graph = false;
  // GE lays the partitions end to end, whatever offsets the table states.
  std::uint64_t offset = om_header::size + table_size;
  for (std::size_t entry = count_size; entry < table_size; entry += entry_size) {
    const auto type = number_at<std::uint32_t>(table, entry);
    const std::uint64_t size =
        is_wide ? number_at<std::uint64_t>(table, entry + 16) : number_at<std::uint32_t>(table, entry + 8);
    if (size > source.size() - offset) return short_om(source, offset, size);
    if (type == graph_partition && !std::exchange(has_graph, true)) container.model = {offset, size};
    if (type == weight_partition && !container.weights && size > 0) container.weights = {offset, size};
    offset += size;
  }
  if (!has_graph) {
    return std::unexpected(
        ReadError{"the .om file holds no graph, only compiled code or a bundle of other models",
                  "Compile the model with DUMP_GE_GRAPH=2, and give one of the dumps."});
  }
  return container;
}

}  // namespace

std::expected<Container, ReadError> open_om(const ByteSource& source) {
  const std::string header = read_range(source, {0, om_header::size});
  if (header.size() < om_header::size) return short_om(source, 0, om_header::size);
  if (header[om_header::is_encrypted] == 1) {
    return std::unexpected(ReadError{"the .om file is encrypted",
                                     "Compile the model without encryption, or give a dump of its graph."});
  }
  const auto wide_length = number_at<std::uint64_t>(header, om_header::wide_length);
  const std::uint64_t length =
      wide_length != 0 ? wide_length : number_at<std::uint32_t>(header, om_header::length);
  if (length > source.size() - om_header::size) return short_om(source, om_header::size, length);

  auto container = read_partitions(source, wide_length != 0);
  if (!container) return container;
  const bool is_old = number_at<std::uint32_t>(header, om_header::version) == first_om_version;
  container->has_more_models = !is_old && number_at<std::uint32_t>(header, om_header::model_count) > 1;
  const std::string platform =
      header.substr(is_old ? om_header::old_platform : om_header::platform, platform_length);
  container->platform = platform.substr(0, platform.find('\0'));
  return container;
}

}  // namespace graphlens::ge
