#include "frontends/ge/frontend.h"

#include <utility>

#include "frontends/foreign/foreign.h"
#include "frontends/ge/dialect.h"
#include "frontends/ge/text/syntax.h"

namespace graphlens::ge {
namespace {

constexpr std::string_view pico_magic = "PICO";

std::expected<BinaryModel, ReadError> read_any(const ReadRequest& request) {
  const std::string head = read_head(*request.source);
  if (head.starts_with(om_magic))
    return open_om(*request.source).and_then([&](const Container& container) {
      return read_binary(request, container);
    });
  const bool is_air = recognise_binary(head) != Recognition::no;
  if (const auto form = is_air ? std::nullopt : dump_form_of(head)) return read_dump(request, *form);
  if (head.starts_with(pico_magic)) {
    return std::unexpected(
        ReadError{"the file is a PICO model, another kind of .om file than Ascend's compiler writes",
                  "Give the model that it was converted from."});
  }
  auto read = read_binary(request, {.kind = "air", .model = {0, request.source->size()}});
  if (read || is_air) return read;
  return std::unexpected(describe_foreign(head, request.source->size()).value_or(std::move(read.error())));
}

class GeFrontend final : public Frontend {
 public:
  [[nodiscard]] const Dialect& dialect() const override { return ge::dialect(); }

  [[nodiscard]] Recognition recognise(std::string_view head) const override {
    if (head.starts_with(pico_magic)) return Recognition::maybe;
    return head.starts_with(om_magic) || dump_form_of(head) ? Recognition::certain : recognise_binary(head);
  }

  [[nodiscard]] bool owns_extension(std::string_view extension) const override {
    return extension == ".air" || extension == ".om";
  }

  [[nodiscard]] std::expected<ReadResult, ReadError> read(const ReadRequest& request) const override {
    auto read = read_any(request);
    if (!read) return std::unexpected(std::move(read.error()));
    read->model.dialect = &dialect();
    read->model.frontend_data = std::make_shared<const FileFacts>(std::move(read->facts));
    return ReadResult{std::make_shared<const Model>(std::move(read->model)), read->parsed_nodes};
  }

  [[nodiscard]] const TextSyntax* syntax_for(std::string_view head) const override {
    const auto form = dump_form_of(head);
    return form && recognise_binary(head) == Recognition::no ? &syntax_of(*form) : nullptr;
  }
};

}  // namespace

const Frontend& frontend() {
  static const GeFrontend instance;
  return instance;
}

}  // namespace graphlens::ge
