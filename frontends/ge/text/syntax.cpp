#include "frontends/ge/text/syntax.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/port_name.h"
#include "frontends/ge/dialect.h"
#include "frontends/ge/text/schemas.h"
#include "frontends/ge/text/viewer_dump.h"
#include "frontends/protobuf/text_syntax.h"

namespace graphlens::ge {
namespace {

class DumpSyntax final : public proto::TextprotoSyntax {
 public:
  DumpSyntax(const proto::MessageType& root, proto::NodeFields fields, std::string_view op_prefix)
      : TextprotoSyntax(root, std::move(fields)), op_prefix_(op_prefix) {}

  [[nodiscard]] const Dialect& dialect() const override { return ge::dialect(); }

  [[nodiscard]] Cursor cursor_at(const TextFile& file, TextPosition position) const override {
    Cursor cursor = TextprotoSyntax::cursor_at(file, position);
    if (cursor.op.starts_with(op_prefix_)) cursor.op.erase(0, op_prefix_.size());
    if (cursor.wants == Cursor::Wants::op && cursor.prefix.starts_with(op_prefix_))
      cursor.prefix.erase(0, op_prefix_.size());
    return cursor;
  }

  [[nodiscard]] std::string spell_op(std::string_view /*domain*/, std::string_view op) const override {
    return spell_name(fmt::format("{}{}", op_prefix_, op));
  }

  [[nodiscard]] std::string spell_read(std::string_view value) const override {
    const PortName port = split_port(value);
    return fmt::format("{}:{}", port.node, port.port);
  }

 private:
  std::string_view op_prefix_;
};

}  // namespace

const TextSyntax& syntax_of(DumpForm form) {
  if (form == DumpForm::ge_proto) {
    static const DumpSyntax own(model_message(), {.node = "Op", .op = "type"}, "");
    return own;
  }
  static const DumpSyntax viewer(
      viewer_model_message(),
      {.node = "Node", .op = "op_type", .attribute = "attribute", .attribute_name = "name"},
      viewer_op_prefix);
  return viewer;
}

}  // namespace graphlens::ge
