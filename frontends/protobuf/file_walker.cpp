#include "frontends/protobuf/file_walker.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

namespace graphlens::proto {
namespace {

/// After a skip the next one may be near, so reading ahead starts small, and doubles while nothing is
/// skipped.
constexpr std::uint64_t least_read_ahead = 512;
constexpr std::uint64_t most_read_ahead = 128UL * 1024;

/// No format takes more to get from a graph to a subgraph.
constexpr std::size_t messages_in_a_level = 5;

}  // namespace

FileWalker::FileWalker(const ByteSource& source, const WeightLayout& layout)
    : layout_(layout), reader_(source.open()), file_size_(source.size()) {}

MessageKind FileWalker::message_within(MessageKind parent, std::uint32_t tag) const {
  for (const Nesting& nesting : layout_.nestings) {
    if (nesting.parent == parent && bytes_tag(nesting.field) == tag) return nesting.child;
  }
  return holds_no_tensor;
}

bool FileWalker::holds_numbers(const FieldHead& field) const {
  return std::ranges::contains(layout_.data_fields, field.number());
}

void FileWalker::take_field(ByteRange& range, FileField& field) {
  const bool is_top_level = range.offset + range.size == file_size_;
  const std::string_view start =
      read({range.offset, std::min<std::uint64_t>(range.size, FieldHead::longest)});
  std::string_view rest = start;
  try {
    take_head(rest, field);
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
}

void FileWalker::move_window(ByteRange range) {
  if (range.size > INT_MAX) {
    throw PastLimit(fmt::format("the field at byte {} takes {} bytes, which is past protobuf's limit of 2 GB",
                                range.offset, range.size));
  }
  const bool goes_on = range.offset >= window_.offset && range.offset <= window_.offset + window_.size;
  read_ahead_ = std::clamp(goes_on ? 2 * read_ahead_ : 0, least_read_ahead, most_read_ahead);
  window_ = {range.offset, std::min(std::max(range.size, read_ahead_), file_size_ - range.offset)};
  if (buffer_.size() < window_.size) buffer_.resize(window_.size);
  reader_->read(window_.offset, std::span(buffer_).first(window_.size));
}

const Skeleton& FileWalker::read_skeleton(ByteRange range, MessageKind message) {
  skeleton_.payloads.clear();
  if (range.size <= largest_inline_payload || message == holds_no_tensor) {
    skeleton_.bytes = read(range);
  } else {
    skeleton_bytes_.clear();
    append_message(skeleton_bytes_, range, message, 0);
    skeleton_.bytes = skeleton_bytes_;
  }
  return skeleton_;
}

void FileWalker::append_message(std::string& bytes, ByteRange range, MessageKind message, std::size_t depth) {
  if (message == layout_.tensor) {
    append_tensor(bytes, range);
    return;
  }
  require_nesting_within_limit(++depth / messages_in_a_level);
  while (range.size > 0) {
    const FileField field = take_field(range);
    const MessageKind child =
        field.size > largest_inline_payload ? message_within(message, field.tag) : holds_no_tensor;
    if (child == holds_no_tensor) {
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

}  // namespace graphlens::proto
