#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <span>
#include <string_view>
#include <vector>

#include "core/io/frontend.h"
#include "core/io/record_matcher.h"
#include "frontends/protobuf/file_walker.h"

namespace graphlens::proto {

/// A field of a graph that holds a record: a node, a tensor or a declaration.
struct RecordField {
  std::uint32_t number;
  MessageKind message;
  /// The record's fields that hold names of nodes and values, as a `field_set`.
  std::uint32_t name_fields;
};

/// A bit for each number, which must be under 32.
constexpr std::uint32_t field_set(auto... numbers) { return ((1U << numbers) | ...); }

/// Steps through the fields of a graph, and reports progress.
///
/// When a large graph is read for the first time, a second thread runs one batch of records ahead. It reads
/// their skeletons into the store, and hashes their names, so that the name table is in the processor's
/// cache when they are parsed. It stops before any other field and before any fault, which are then met here.
class RecordStream {
 public:
  struct Item {
    FileField field;
    /// Empty unless the field is a record. See `Skeleton`.
    std::string_view bytes;
    std::span<const ByteRange> payloads;
  };

  /// Protobuf merges a message that is given in several `parts`. `position` is kept at the start of the field
  /// being read. The walker may be used after an item that is no record, and at the end.
  RecordStream(FileWalker& walker, std::span<const ByteRange> parts, std::span<const RecordField> records,
               const ReadRequest& request, Store& store, bool is_first_read, std::uint64_t& position);

  /// Null at the end. Valid until the next call.
  const Item* next();
  /// The last item's bytes, in the store.
  std::string_view keep() { return is_in_store_ ? item_.bytes : store_.copy_text(item_.bytes); }
  /// After a save, most records follow each other as they did before. This steps over those that come after
  /// the last item, and adds them to `list`.
  template <class Record>
  void take_unchanged(RecordMatcher<Record>& before, std::vector<const Record*>& list) {
    if (is_first_read_) return;
    ByteRange rest = rest_;
    before.take_run(list, [&, tag = item_.field.tag](std::string_view bytes) {
      return walker_.skip_field(rest, tag, bytes);
    });
    rest_ = rest;
  }

 private:
  static constexpr std::size_t fields_between_checkpoints = 4096;

  struct Batch {
    struct Record {
      FileField field;
      std::string_view bytes;
      std::uint32_t payloads_end;
      std::uint32_t hashes_end;
    };

    std::vector<Record> records;
    std::vector<ByteRange> payloads;
    std::vector<std::uint32_t> hashes;
    /// Otherwise it ends before something that the second thread does not read.
    bool is_full = false;
  };

  [[nodiscard]] const RecordField* record_of(const FileField& field) const;
  void read_here();
  void take_from_batch();
  void start_batch();
  void fill(Batch& batch);
  void note_progress();

  FileWalker& walker_;
  std::span<const ByteRange> later_parts_;
  std::span<const RecordField> records_;
  const ReadRequest& request_;
  Store& store_;
  bool is_first_read_;
  std::uint64_t& position_;

  Item item_;
  bool is_in_store_ = false;
  std::size_t count_ = 0;
  /// The count at which room is next made for the names to come.
  std::size_t next_forecast_ = fields_between_checkpoints;
  /// Of those that were read on this thread.
  std::size_t records_in_a_row_ = 0;
  Batch batch_;
  std::size_t taken_ = 0;
  std::size_t prefetched_ = 0;

  // While `filling_` is valid, the walker and these belong to the second thread.
  ByteRange rest_;
  std::span<char> free_text_;
  Batch next_batch_;
  /// Last, as its destructor waits for the thread.
  std::future<void> filling_;
};

}  // namespace graphlens::proto
