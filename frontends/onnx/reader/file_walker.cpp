#include "frontends/onnx/reader/file_walker.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/support/limits.h"
#include "frontends/onnx/reader/fields.h"

namespace graphlens::onnx {
namespace {

/// Data up to this size stays in memory: shapes depend on small tensors.
constexpr std::uint64_t largest_inline_payload = 1024;
/// After a skip the next one may be near, so reading ahead starts small, and doubles while nothing is
/// skipped.
constexpr std::uint64_t least_read_ahead = 512;
constexpr std::uint64_t most_read_ahead = 128UL * 1024;

Message message_within(Message parent, std::uint32_t tag) {
  using enum Message;
  struct Nesting {
    Message parent;
    std::uint32_t field;
    Message child;
  };
  static constexpr auto nestings = std::to_array<Nesting>({
      {graph, graph_field::node, node},
      {graph, graph_field::initializer, tensor},
      {graph, graph_field::sparse_initializer, sparse_tensor},
      {function, function_field::node, node},
      {function, function_field::attribute_proto, attribute},
      {node, node_field::attribute, attribute},
      {attribute, attribute_field::t, tensor},
      {attribute, attribute_field::tensors, tensor},
      {attribute, attribute_field::g, graph},
      {attribute, attribute_field::graphs, graph},
      {attribute, attribute_field::sparse_tensor, sparse_tensor},
      {attribute, attribute_field::sparse_tensors, sparse_tensor},
      {sparse_tensor, sparse_tensor_field::values, tensor},
      {sparse_tensor, sparse_tensor_field::indices, tensor},
  });
  for (const Nesting& nesting : nestings) {
    if (nesting.parent == parent && bytes_tag(nesting.field) == tag) return nesting.child;
  }
  return other;
}

bool holds_numbers(const FieldHead& field) {
  using namespace tensor_field;
  const std::uint32_t number = field.number();
  return number == raw_data || number == float_data || number == int32_data || number == int64_data ||
         number == double_data || number == uint64_data;
}

}  // namespace

void require_nesting_within_limit(std::size_t depth) {
  if (depth > limits::nesting) {
    throw PastLimit(
        fmt::format("the model nests graphs or types deeper than the limit of {}", limits::nesting));
  }
}

FileWalker::FileWalker(const ByteSource& source) : reader_(source.open()), file_size_(source.size()) {}

FileField FileWalker::take_field(ByteRange& range) {
  const bool is_top_level = range.offset + range.size == file_size_;
  const std::string_view start =
      read({range.offset, std::min<std::uint64_t>(range.size, FieldHead::longest)});
  std::string_view rest = start;
  FileField field;
  try {
    // Copied whole, the head would stall the processor, which has just stored it in parts.
    const auto [tag, value, size] = take_head(rest);
    field.tag = tag;
    field.value = value;
    field.size = size;
  } catch (const Malformed&) {
    const bool ends_in_number = std::ranges::all_of(rest, [](char byte) { return (byte & 0x80) != 0; });
    if (is_top_level && start.size() < FieldHead::longest && ends_in_number) throw CutOff(file_size_ + 1);
    throw;
  }

  const std::uint64_t head_size = start.size() - rest.size();
  if (field.size > range.size - head_size) {
    if (!is_top_level || field.size > INT64_MAX)
      throw_malformed("a field is longer than the message that holds it");
    throw CutOff(range.offset + head_size + field.size);
  }
  field.content = {range.offset + head_size, field.size};
  field.whole = {range.offset, head_size + field.size};
  range = {range.offset + field.whole.size, range.size - field.whole.size};
  return field;
}

std::string_view FileWalker::read(ByteRange range) {
  const std::uint64_t window_end = window_.offset + window_.size;
  if (range.offset < window_.offset || range.offset + range.size > window_end) {
    const bool goes_on = range.offset >= window_.offset && range.offset <= window_end;
    read_ahead_ = std::clamp(goes_on ? 2 * read_ahead_ : 0, least_read_ahead, most_read_ahead);
    window_ = {range.offset, std::min(std::max(range.size, read_ahead_), file_size_ - range.offset)};
    if (buffer_.size() < window_.size) buffer_.resize(window_.size);
    reader_->read(window_.offset, std::span(buffer_).first(window_.size));
  }
  return {buffer_.data() + (range.offset - window_.offset), range.size};
}

const Skeleton& FileWalker::read_skeleton(ByteRange range, Message message) {
  skeleton_.payloads.clear();
  if (range.size <= largest_inline_payload || message == Message::other) {
    skeleton_.bytes = read(range);
  } else {
    skeleton_bytes_.clear();
    append_message(skeleton_bytes_, range, message, 0);
    skeleton_.bytes = skeleton_bytes_;
  }
  return skeleton_;
}

void FileWalker::append_message(std::string& bytes, ByteRange range, Message message, std::size_t depth) {
  if (message == Message::tensor) {
    append_tensor(bytes, range);
    return;
  }
  if (message == Message::graph) require_nesting_within_limit(++depth);
  while (range.size > 0) {
    const FileField field = take_field(range);
    const Message child =
        field.size > largest_inline_payload ? message_within(message, field.tag) : Message::other;
    if (child == Message::other) {
      bytes += read(field.whole);
      continue;
    }
    std::string content;
    append_message(content, field.content, child, depth);
    append_varint(bytes, field.tag);
    append_varint(bytes, content.size());
    bytes += content;
  }
}

void FileWalker::append_tensor(std::string& bytes, ByteRange range) {
  if (!has_one_data_field(range)) {
    bytes += read(range);
    return;
  }
  while (range.size > 0) {
    const FileField field = take_field(range);
    if (field.size > largest_inline_payload && holds_numbers(field)) {
      append_varint(bytes, varint_tag(payload_marker_field));
      append_varint(bytes, field.number());
      skeleton_.payloads.push_back(field.content);
    } else {
      bytes += read(field.whole);
    }
  }
}

/// Data that is spread over several fields has no one range to stand for it.
bool FileWalker::has_one_data_field(ByteRange tensor) {
  int count = 0;
  while (tensor.size > 0 && count < 2) {
    const FileField field = take_field(tensor);
    if (holds_numbers(field) && (field.size > 0 || field.tag == varint_tag(field.number()))) ++count;
  }
  return count == 1;
}

}  // namespace graphlens::onnx
