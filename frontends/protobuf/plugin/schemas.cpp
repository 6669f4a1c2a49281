#include <fmt/format.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <map>
#include <mutex>
#include <stdexcept>

#include "frontends/protobuf/plugin/functions.h"

namespace graphlens::proto {
namespace {

namespace pb = google::protobuf;

class Thrower final : public pb::io::ErrorCollector {
 public:
  void RecordError(int line, int /*column*/, absl::string_view message) override {
    throw std::logic_error(fmt::format("line {} of a schema: {}", line + 1, message));
  }
};

void add_schema(pb::DescriptorPool& pool, std::string_view source) {
  Thrower errors;
  pb::io::ArrayInputStream stream(source.data(), static_cast<int>(source.size()));
  pb::io::Tokenizer tokens(&stream, &errors);
  pb::compiler::Parser parser;
  parser.RecordErrorsTo(&errors);
  pb::FileDescriptorProto file;
  const bool is_parsed = parser.Parse(&tokens, &file);
  file.set_name("schema.proto");
  for (const std::string& name : file.dependency()) {
    pb::FileDescriptorProto imported;
    if (const auto* known = pb::DescriptorPool::generated_pool()->FindFileByName(name))
      known->CopyTo(&imported);
    pool.BuildFile(imported);
  }
  if (!is_parsed || pool.BuildFile(file) == nullptr) throw std::logic_error("a schema contradicts itself");
}

}  // namespace

const MessageType& parse_message_type(std::string_view source, std::string_view name) {
  static std::mutex mutex;
  // Never freed: another thread may still be reading when the daemon exits.
  static auto& pools = *new std::map<std::string, pb::DescriptorPool>();
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = pools.try_emplace(std::string(source));
  if (is_new) add_schema(entry->second, source);
  const MessageType* type = entry->second.FindMessageTypeByName(name);
  if (type == nullptr) throw std::logic_error(fmt::format("the schema has no message {}", name));
  return *type;
}

}  // namespace graphlens::proto
