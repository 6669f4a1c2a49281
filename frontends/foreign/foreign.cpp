#include "frontends/foreign/foreign.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "core/support/lines.h"
#include "core/support/parsing.h"

namespace graphlens {
namespace {

using namespace std::string_view_literals;

struct File {
  std::string_view head;
  std::uint64_t size;

  [[nodiscard]] bool has(std::string_view magic, std::size_t offset = 0) const {
    return offset <= head.size() && head.substr(offset).starts_with(magic);
  }

  /// Without a byte order mark and leading white space.
  [[nodiscard]] std::string_view text() const {
    const std::string_view rest = without_bom(head);
    return rest.substr(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  }
};

bool is_text(const File& file) {
  return std::ranges::none_of(file.head, [](unsigned char c) { return c < ' ' && std::isspace(c) == 0; });
}

bool is_zip(const File& file) { return file.has("PK\3\4") || file.has("PK\5\6"); }

bool is_html(const File& file) {
  const std::string text = lower_case(file.text());
  return text.starts_with('<') && (text.contains("<!doctype html") || text.contains("<html"));
}

/// The length of a JSON header in eight bytes, then the header.
bool is_safetensors(const File& file) { return file.has("\0\0\0\0{\""sv, 4); }

bool is_pickle(const File& file) {
  return file.has("\x80\2") || file.has("\x80\3") || file.has("\x80\4\x95") || file.has("\x80\5\x95");
}

bool is_image(const File& file) {
  return file.has("\x89PNG") || file.has("\xFF\xD8\xFF") || file.has("GIF87a") || file.has("GIF89a") ||
         (file.has("RIFF") && file.has("WEBP", 8));
}

bool is_compressed(const File& file) {
  return file.has("\x1F\x8B") || file.has("BZh") || file.has("\xFD\x37zXZ") || file.has("\x28\xB5\x2F\xFD") ||
         file.has("7z\xBC\xAF");
}

struct Kind {
  bool (*matches)(const File&);
  /// Follows "the file is".
  std::string_view what;
  std::string_view help;
};

constexpr std::string_view unpack = "unpack it, and give the model that is inside";
constexpr std::string_view check_path = "check that the path names the model";
constexpr std::string_view write_again = "the export or the download was probably interrupted; repeat it";

// The first match wins, so the particular stands before the general.
constexpr auto kinds = std::to_array<Kind>({
    {[](const File& f) { return f.size == 0; }, "empty", write_again},
    // Its first bytes are a length, which can look like any short signature.
    {is_safetensors, "a safetensors file, which holds weights but no graph",
     "load the weights into their model, and export that to ONNX"},
    {[](const File& f) { return f.text().starts_with("version https://git-lfs"); },
     "a Git LFS pointer, not the model itself", "run `git lfs pull` in its repository"},
    {[](const File& f) { return is_text(f) && f.text().substr(0, 200).contains("/annex/objects/"); },
     "a git-annex pointer, not the model itself", "run `git annex get` on it"},
    {is_html, "an HTML page, not a model",
     "a download probably saved the page about the model; use the link to the raw file"},
    {[](const File& f) { return is_zip(f) && (f.head.contains(".pkl") || f.head.contains("/data/0")); },
     "a PyTorch zip archive (a checkpoint or TorchScript)",
     "load it in PyTorch, and call `torch.onnx.export`"},
    {[](const File& f) { return is_zip(f) && f.head.contains("keras_version"); }, "a Keras zip archive",
     "load it in Keras, and call `model.export(path, format=\"onnx\")`"},
    {[](const File& f) { return is_zip(f) && f.head.contains(".npy"); },
     "a NumPy zip archive, which holds arrays but no graph", check_path},
    {is_zip, "a zip archive", unpack},
    {is_pickle, "a Python pickle, such as a PyTorch checkpoint or a scikit-learn model",
     "load it in the library that wrote it, and export it to ONNX"},
    {[](const File& f) { return f.has("GGUF"); }, "a GGUF file, which holds weights but no graph",
     "export the model that it was made from to ONNX"},
    {[](const File& f) { return f.has("\x89HDF\r\n"); }, "an HDF5 file, such as a Keras model",
     "load it in Keras, and export it to ONNX"},
    {[](const File& f) { return f.has("TFL3", 4); }, "a TensorFlow Lite model", "convert it with tf2onnx"},
    {[](const File& f) { return f.has("ORTM", 4); }, "a model in onnxruntime's own ORT format",
     "give the .onnx file that it was converted from"},
    {[](const File& f) { return f.has("\x93NUMPY"); }, "a NumPy array, not a model", check_path},
    {is_compressed, "a compressed archive", unpack},
    {[](const File& f) { return f.has("ustar", 257); }, "a tar archive", unpack},
    {is_image, "an image, not a model", check_path},
    {[](const File& f) { return f.has("%PDF-"); }, "a PDF document, not a model", check_path},
    {[](const File& f) { return f.has("\177ELF"); }, "a program or a shared library, not a model",
     check_path},
    {[](const File& f) { return f.head.find_first_not_of('\0') == std::string_view::npos; },
     "all zeros where a model would start", write_again},
    {[](const File& f) { return f.has("\xFF\xFE") || f.has("\xFE\xFF"); }, "UTF-16 text",
     "save a text model as UTF-8; a binary model that went through `>` in PowerShell is lost, so write it "
     "again"},
    {[](const File& f) { return f.size == f.head.size() && f.text().empty(); }, "empty but for white space",
     write_again},
    {[](const File& f) { return is_text(f) && f.text().starts_with("<?xml"); },
     "an XML document, such as an OpenVINO model or a server's error message", check_path},
    {[](const File& f) { return is_text(f) && (f.text().starts_with('{') || f.text().starts_with("[{")); },
     "JSON, but not a model", check_path},
    {is_text, "text, but not a model", check_path},
});

}  // namespace

std::optional<ReadError> describe_foreign(std::string_view head, std::uint64_t size) {
  const File file{.head = head, .size = size};
  const auto* const kind = std::ranges::find_if(kinds, [&](const Kind& k) { return k.matches(file); });
  if (kind == kinds.end()) return std::nullopt;
  return ReadError{.message = fmt::format("the file is {}", kind->what), .help = std::string(kind->help)};
}

}  // namespace graphlens
