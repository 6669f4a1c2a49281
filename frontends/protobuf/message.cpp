#include "frontends/protobuf/message.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace graphlens::proto {
namespace {

/// Larger pieces are referred to, or moved.
constexpr std::size_t largest_copy = 1U << 14U;

}  // namespace

std::string& WireMessage::tail() {
  std::string* last = pieces_.empty() ? nullptr : std::get_if<std::string>(&pieces_.back());
  if (last != nullptr && last->size() < 16 * largest_copy) return *last;
  return std::get<std::string>(pieces_.emplace_back(std::string()));
}

void WireMessage::add_varint(std::uint64_t value) {
  std::string& bytes = tail();
  const std::size_t before = bytes.size();
  append_varint(bytes, value);
  size_ += bytes.size() - before;
}

void WireMessage::add_integer(std::uint32_t number, std::int64_t value) {
  add_varint(varint_tag(number));
  add_varint(static_cast<std::uint64_t>(value));
}

void WireMessage::add_real(std::uint32_t number, float value) {
  add_varint(tag_of(number, WireType::fixed32));
  append({reinterpret_cast<const char*>(&value), sizeof value});
}

void WireMessage::add_bytes(std::uint32_t number, std::string_view content) {
  add_varint(bytes_tag(number));
  add_varint(content.size());
  if (content.size() <= largest_copy) {
    append(content);
  } else {
    pieces_.emplace_back(content);
    size_ += content.size();
  }
}

void WireMessage::add_copy(std::uint32_t number, std::string_view content) {
  WireMessage copy;
  copy.append(content);
  add_message(number, std::move(copy));
}

void WireMessage::add_range(std::uint32_t number, ByteRange content) {
  add_varint(bytes_tag(number));
  add_varint(content.size);
  append(content);
}

void WireMessage::add_message(std::uint32_t number, WireMessage content) {
  add_varint(bytes_tag(number));
  add_varint(content.size());
  append(std::move(content));
}

void WireMessage::append(std::string_view fields) {
  tail() += fields;
  size_ += fields.size();
}

void WireMessage::append(ByteRange fields) {
  pieces_.emplace_back(fields);
  size_ += fields.size;
}

void WireMessage::append(WireMessage fields) {
  for (Piece& piece : fields.pieces_) {
    const std::string* own = std::get_if<std::string>(&piece);
    if (own != nullptr && own->size() <= largest_copy) {
      tail() += *own;
    } else {
      pieces_.push_back(std::move(piece));
    }
  }
  size_ += fields.size_;
}

void WireMessage::own_pieces() {
  for (Piece& piece : pieces_) {
    if (const auto* view = std::get_if<std::string_view>(&piece)) piece = std::string(*view);
  }
}

Patch::Patch(std::string_view encoded) {
  while (!encoded.empty()) old_.push_back(take_field(encoded));
  if (!std::ranges::is_sorted(old_, {}, &Field::number)) std::ranges::stable_sort(old_, {}, &Field::number);
}

bool Patch::has(std::uint32_t number) const {
  return std::ranges::binary_search(old_, number, {}, &Field::number);
}

std::vector<std::string_view> Patch::old_contents(std::uint32_t number) const {
  std::vector<std::string_view> contents;
  for (const Field& field : old_) {
    if (field.tag == bytes_tag(number)) contents.push_back(field.content);
  }
  return contents;
}

const Field* Patch::old(std::uint32_t tag) const {
  for (const Field& field : std::views::reverse(old_)) {
    if (field.tag == tag) return &field;
  }
  return nullptr;
}

std::string_view Patch::old_text(std::uint32_t number) const {
  const Field* field = old(bytes_tag(number));
  return field != nullptr ? field->content : std::string_view();
}

WireMessage& Patch::replace(std::uint32_t number) {
  const auto place = std::ranges::upper_bound(replacements_, number, {}, &Replacement::number);
  return replacements_.insert(place, {number, {}})->fields;
}

void Patch::set_text(std::uint32_t number, std::string_view value) {
  if (old_text(number) == value) return;
  WireMessage& fields = replace(number);
  if (!value.empty()) fields.add_bytes(number, value);
}

void Patch::set_integer(std::uint32_t number, std::int64_t value) {
  const Field* field = old(varint_tag(number));
  if ((field != nullptr ? field->integer() : 0) != value) replace(number).add_integer(number, value);
}

WireMessage Patch::finish() {
  WireMessage message;
  auto next = old_.begin();
  for (Replacement& replacement : replacements_) {
    for (; next != old_.end() && next->number() <= replacement.number; ++next) {
      if (next->number() < replacement.number) message.append(next->whole);
    }
    message.append(std::move(replacement.fields));
  }
  for (; next != old_.end(); ++next) message.append(next->whole);
  return message;
}

void copy_range(ByteReader& reader, ByteRange range, const Task& task, const Sink& sink) {
  constexpr std::uint64_t piece_size = 1U << 20U;
  std::string piece;
  for (std::uint64_t done = 0; done < range.size; done += piece.size()) {
    task.throw_if_cancelled();
    piece.resize(std::min(piece_size, range.size - done));
    reader.read(range.offset + done, piece);
    sink(piece);
  }
}

void stream_pieces(const WireMessage& message, const Task& task, const Sink& sink,
                   const std::function<void(ByteRange, const Sink&)>& stream_range) {
  std::uint64_t done = 0;
  const Sink counting = [&](std::string_view piece) {
    sink(piece);
    done += piece.size();
    task.checkpoint(static_cast<double>(done) / static_cast<double>(message.size()));
  };
  for (const WireMessage::Piece& piece : message.pieces()) {
    if (const auto* range = std::get_if<ByteRange>(&piece)) {
      stream_range(*range, counting);
    } else if (const auto* own = std::get_if<std::string>(&piece)) {
      counting(*own);
    } else {
      counting(std::get<std::string_view>(piece));
    }
  }
}

void stream_message(const WireMessage& message, const ByteSource* source, const Task& task,
                    const Sink& sink) {
  std::unique_ptr<ByteReader> reader;
  stream_pieces(message, task, sink, [&](ByteRange range, const Sink& out) {
    if (!reader) reader = source->open();
    copy_range(*reader, range, task, out);
  });
  if (reader) reader->verify_unchanged();
}

std::string flatten(const WireMessage& message, const ByteSource* source, const Task& task) {
  std::string bytes;
  bytes.reserve(message.size());
  stream_message(message, source, task, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

}  // namespace graphlens::proto
