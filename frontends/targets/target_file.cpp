#include "frontends/targets/target_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <mutex>

#include "core/diagnostics/quirks.h"
#include "frontends/targets/targets.h"
#include "frontends/toml/toml.h"

namespace graphlens {
namespace {

constexpr std::array tolerable{quirks::unsorted_nodes,        quirks::missing_opset,
                               quirks::duplicate_initializer, quirks::initializer_not_input,
                               quirks::untyped_output,        quirks::stale_shape,
                               quirks::constant_dtype,        quirks::op_outside_opset};

const Converter* read_converter(const Entry& entry) {
  std::vector<std::string_view> names{"none"};
  std::vector<const Converter*> converters{nullptr};
  for (const TargetCode& target : target_code()) {
    if (target.converter == nullptr) continue;
    names.push_back(target.name);
    converters.push_back(target.converter);
  }
  return converters[entry.choice("a converter", names)];
}

DType dtype_at(const Entry& entry, std::string_view name) {
  const auto dtype = dtype_named(name);
  if (!dtype) entry.fail(not_among(name, "a dtype", dtype_names()));
  return *dtype;
}

OpsetRange read_opsets(const Entry& table, OpsetRange range) {
  if (const Entry* first = table.find("min-opset")) range.first = first->integer();
  if (const Entry* last = table.find("max-opset")) range.last = last->integer();
  if (range.first < 0) table.fail("'min-opset' is negative");
  if (range.first > range.last) table.fail("'min-opset' is above 'max-opset'");
  return range;
}

class TargetReader {
 public:
  explicit TargetReader(const Entry& document) : document_(&document), sets_(document.find("dtype-sets")) {}

  Target read() && {
    const Entry& top = *document_;
    if (const Entry* base = top.find("extends")) {
      const auto names = builtin_target_names();
      target_ = *builtin_target(names[base->choice("a built-in target", names)]);
    }
    if (target_.version.empty() || top.find("version") != nullptr)
      target_.version = top.require("version").string();
    const Entry* name = top.find("name");
    target_.name = name != nullptr ? name->string() : std::filesystem::path(*top.file).stem().string();

    read_traits();
    if (const Entry* domains = top.find("domains")) {
      for (const Entry& domain : domains->table()) read_domain(domain);
    }
    return std::move(target_);
  }

 private:
  void read_traits() {
    const Entry& top = *document_;
    if (const Entry* format = top.find("model-format")) target_.model_format = format->string();
    if (const Entry* version = top.find("max-ir-version")) target_.max_ir_version = version->integer();
    if (const Entry* inlines = top.find("inlines-functions")) target_.inlines_functions = inlines->boolean();
    if (const Entry* converter = top.find("converter")) target_.converter = read_converter(*converter);
    if (const Entry* dtypes = top.find("dtypes")) target_.dtypes = read_dtypes(*dtypes);
    if (const Entry* conversions = top.find("converts")) {
      target_.conversions.clear();
      for (const Entry& from : conversions->table()) {
        target_.conversions.emplace_back(dtype_at(from, from.key), dtype_at(from, from.string()));
      }
    }
    if (const Entry* tolerated = top.find("tolerates")) {
      target_.tolerated.clear();
      for (const Entry& quirk : tolerated->items()) {
        target_.tolerated.emplace_back(tolerable[quirk.choice("a fault that can be tolerated", tolerable)]);
      }
    }
  }

  [[nodiscard]] DTypeSet read_dtypes(const Entry& list) const {
    DTypeSet dtypes;
    for (const Entry& item : list.items()) {
      const Entry* set = sets_ != nullptr ? sets_->find(item.string()) : nullptr;
      for (const Entry& member : (set != nullptr ? *set : item).items()) {
        dtypes.insert(dtype_at(member, member.string()));
      }
    }
    return dtypes;
  }

  [[nodiscard]] Kernel read_kernel(const Entry& form) const {
    form.allow_keys({"min-opset", "max-opset", "dtypes"});
    Kernel kernel{.opsets = read_opsets(form, {})};
    const Entry* dtypes = form.find("dtypes");
    if (dtypes == nullptr) return kernel;
    if (dtypes->kind == Entry::Kind::table) {
      for (const Entry& limit : dtypes->table()) kernel.limits.push_back({limit.key, read_dtypes(limit)});
    } else {
      kernel.limits.push_back({.allowed = read_dtypes(*dtypes)});
    }
    return kernel;
  }

  [[nodiscard]] std::vector<Kernel> read_op(const Entry& op) const {
    if (op.kind == Entry::Kind::boolean) return std::vector<Kernel>(op.boolean() ? 1 : 0);
    std::vector<Kernel> kernels;
    for (const Entry& form : op.items()) {
      if (form.kind != Entry::Kind::table) {
        form.fail(
            fmt::format(R"('{}' takes true, false, or tables such as {{ dtypes = ["float32"] }})", op.key));
      }
      kernels.push_back(read_kernel(form));
    }
    return kernels;
  }

  void read_domain(const Entry& entry) {
    entry.allow_keys({"min-opset", "max-opset", "outside-opsets", "ops"});
    TargetDomain& domain = target_.domains[entry.key == "default" || entry.key == "ai.onnx" ? "" : entry.key];
    domain.opsets = read_opsets(entry, domain.opsets);
    if (const Entry* outside = entry.find("outside-opsets")) {
      constexpr auto severities = std::to_array<std::string_view>({"error", "warning"});
      domain.outside_opsets =
          outside->choice("a severity", severities) == 0 ? Severity::error : Severity::warning;
    }
    if (const Entry* ops = entry.find("ops")) {
      for (const Entry& op : ops->table()) domain.ops[op.key] = read_op(op);
    }
  }

  const Entry* document_;
  const Entry* sets_;
  Target target_{.model_format = "onnx"};
};

}  // namespace

Target parse_target(std::string_view text, const std::string& file) {
  const Entry document = parse_toml(text, file);
  check_format_version(document);
  document.allow_keys({"format-version", "name", "version", "extends", "model-format", "max-ir-version",
                       "inlines-functions", "converter", "tolerates", "dtypes", "converts", "dtype-sets",
                       "domains"});
  return TargetReader(document).read();
}

std::shared_ptr<const Target> builtin_target(std::string_view name) {
  struct Slot {
    std::once_flag parsed;
    std::shared_ptr<const Target> target;
  };
  const auto files = builtin_targets();
  static std::vector<Slot> slots(files.size());

  const auto file = std::ranges::find(files, name, &BuiltinTarget::name);
  if (file == files.end()) return nullptr;
  Slot& slot = slots[static_cast<std::size_t>(file - files.begin())];
  std::call_once(slot.parsed, [&] {
    slot.target = std::make_shared<const Target>(parse_target(file->text, fmt::format("{}.toml", name)));
  });
  return slot.target;
}

std::vector<std::string_view> builtin_target_names() {
  std::vector<std::string_view> names;
  for (const BuiltinTarget& file : builtin_targets()) names.push_back(file.name);
  return names;
}

}  // namespace graphlens
