#include "frontends/protobuf/record_stream.h"

#include <algorithm>
#include <utility>

namespace graphlens::proto {
namespace {

/// So many records in a row promise enough more to pay for a thread.
constexpr std::size_t worth_a_thread = 4096;
constexpr std::size_t records_in_a_batch = 4096;
constexpr std::size_t block_size = 1UZ << 20U;
/// A larger record is not read ahead, so that little of a block is left over.
constexpr std::size_t largest_batched_record = 16UZ << 10U;

}  // namespace

RecordStream::RecordStream(FileWalker& walker, std::span<const ByteRange> parts,
                           std::span<const RecordField> records, const ReadRequest& request, Store& store,
                           bool is_first_read, std::uint64_t& position)
    : walker_(walker),
      later_parts_(parts),
      records_(records),
      request_(request),
      store_(store),
      is_first_read_(is_first_read),
      position_(position) {}

const RecordStream::Item* RecordStream::next() {
  if (records_in_a_row_ == worth_a_thread) start_batch();
  while (taken_ == batch_.records.size() && filling_.valid()) {
    filling_.get();
    std::swap(batch_, next_batch_);
    taken_ = prefetched_ = 0;
    if (batch_.is_full) start_batch();
  }
  is_in_store_ = taken_ < batch_.records.size();
  for (; !is_in_store_ && rest_.size == 0; later_parts_ = later_parts_.subspan(1)) {
    if (later_parts_.empty()) return nullptr;
    rest_ = later_parts_.front();
  }
  is_in_store_ ? take_from_batch() : read_here();
  if (++count_ % fields_between_checkpoints == 0) note_progress();
  return &item_;
}

const RecordField* RecordStream::record_of(const FileField& field) const {
  for (const RecordField& record : records_) {
    if (bytes_tag(record.number) == field.tag) return &record;
  }
  return nullptr;
}

void RecordStream::read_here() {
  position_ = rest_.offset;
  walker_.take_field(rest_, item_.field);
  const RecordField* record = record_of(item_.field);
  records_in_a_row_ = record != nullptr && is_first_read_ ? records_in_a_row_ + 1 : 0;
  item_.bytes = {};
  item_.payloads = {};
  if (record == nullptr) return;
  const Skeleton& skeleton = walker_.read_skeleton(item_.field.content, record->message);
  item_.bytes = skeleton.bytes;
  item_.payloads = skeleton.payloads;
}

void RecordStream::take_from_batch() {
  constexpr std::size_t prefetch_distance = 6;
  const std::vector<Batch::Record>& records = batch_.records;
  const Batch::Record& later = records[std::min(taken_ + prefetch_distance, records.size() - 1)];
  constexpr std::size_t cache_line = 64;
  for (std::size_t at = 0; at < later.bytes.size(); at += cache_line) __builtin_prefetch(&later.bytes[at]);
  for (; prefetched_ < later.hashes_end; ++prefetched_) store_.prefetch_name(batch_.hashes[prefetched_]);

  const std::size_t first_payload = taken_ > 0 ? records[taken_ - 1].payloads_end : 0;
  const Batch::Record& record = records[taken_++];
  position_ = record.field.whole.offset;
  item_ = {record.field, record.bytes,
           std::span(batch_.payloads).subspan(first_payload, record.payloads_end - first_payload)};
}

void RecordStream::start_batch() {
  records_in_a_row_ = 0;
  if (free_text_.size() < largest_batched_record) free_text_ = store_.allocate_text(block_size);
  filling_ = std::async(std::launch::async | std::launch::deferred, [this] { fill(next_batch_); });
}

void RecordStream::fill(Batch& batch) try {
  batch.records.clear();
  batch.records.reserve(records_in_a_batch);
  batch.payloads.clear();
  batch.hashes.clear();
  batch.is_full = false;
  for (ByteRange rest = rest_; rest.size > 0; rest_ = rest) {
    if (batch.records.size() == records_in_a_batch || free_text_.size() < largest_batched_record) {
      batch.is_full = true;
      return;
    }
    const FileField field = walker_.take_field(rest);
    const RecordField* record = record_of(field);
    if (record == nullptr) return;
    const Skeleton& skeleton = walker_.read_skeleton(field.content, record->message);
    if (skeleton.bytes.size() > largest_batched_record) return;
    for (const Field& part : Fields(skeleton.bytes)) {
      if (part.number() < 32 && ((record->name_fields >> part.number()) & 1U) != 0)
        batch.hashes.push_back(Store::hash_of_name(part.content));
    }
    const std::string_view bytes(free_text_.data(),
                                 skeleton.bytes.copy(free_text_.data(), free_text_.size()));
    free_text_ = free_text_.subspan(bytes.size());
    for (const ByteRange payload : skeleton.payloads) batch.payloads.push_back(payload);
    batch.records.push_back({field, bytes, static_cast<std::uint32_t>(batch.payloads.size()),
                             static_cast<std::uint32_t>(batch.hashes.size())});
  }
} catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): `read_here` meets each again, in its turn.
} catch (const CutOff&) {     // NOLINT(bugprone-empty-catch)
} catch (const PastLimit&) {  // NOLINT(bugprone-empty-catch)
}

void RecordStream::note_progress() {
  const double share = static_cast<double>(position_) / static_cast<double>(request_.source->size());
  request_.task.checkpoint(share);
  if (!is_first_read_ || count_ != next_forecast_) return;
  // The rest of the file may be all weights, which bring no new names, so a forecast reaches only so far.
  constexpr std::size_t furthest = 8;
  next_forecast_ *= furthest;
  store_.expect_names(
      static_cast<std::size_t>(std::min<double>(0.75 / share, furthest) * store_.name_count()));
}

}  // namespace graphlens::proto
