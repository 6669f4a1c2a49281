#include "frontends/protobuf/schema.h"

#include <fmt/format.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <stdexcept>

namespace graphlens::proto {
namespace {

namespace pb = google::protobuf;

class Thrower final : public pb::io::ErrorCollector {
 public:
  void RecordError(int line, int /*column*/, absl::string_view message) override {
    throw std::logic_error(fmt::format("line {} of a schema: {}", line + 1, message));
  }
};

}  // namespace

struct Schema::Pool : pb::DescriptorPool {};

Schema::Schema(std::string_view source) : pool_(std::make_unique<Pool>()) {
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
    pool_->BuildFile(imported);
  }
  if (!is_parsed || pool_->BuildFile(file) == nullptr) throw std::logic_error("a schema contradicts itself");
}

Schema::~Schema() = default;

const MessageType& Schema::operator[](std::string_view name) const {
  const MessageType* type = pool_->FindMessageTypeByName(name);
  if (type == nullptr) throw std::logic_error(fmt::format("the schema has no message {}", name));
  return *type;
}

}  // namespace graphlens::proto
