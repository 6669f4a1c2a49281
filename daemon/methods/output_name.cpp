#include "daemon/methods/output_name.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/io/file_users.h"
#include "core/support/parsing.h"

namespace graphlens {
namespace {

/// What the end of a file's name tells other programs.
struct KnownEnding {
  /// Each has a blank after it.
  std::string_view endings;
  std::string_view meaning;
  /// The format that it means, if graphlens writes that.
  std::string_view format;
  std::string_view advice;
};

constexpr auto known_endings = std::to_array<KnownEnding>({
    {".onnx .onnxtxt .onnxtext .onnxjson .json ", "an ONNX model", "onnx"},
    {".meta .meta.pbtxt saved_model.pb saved_model.pbtxt ", "a TensorFlow model", "tensorflow"},
    {".air ", "a GE graph", "ge"},
    {".om ", "a compiled Ascend model", {}, "only Ascend's compiler makes .om files"},
    {".ort ", "onnxruntime's own format", {}, "onnxruntime.tools.convert_onnx_models_to_ort makes those"},
    {".tflite .lite .litert ", "a TensorFlow Lite model"},
    {".ms .mindir ", "a MindSpore model"},
    {".engine .plan .trt ", "a TensorRT engine"},
    {".xml .blob ", "an OpenVINO model"},
    {".mlmodel .mlmodelc .mlpackage ", "a Core ML model"},
    {".pt .pth .pt2 .pte .ptl .torchscript ", "a PyTorch model"},
    {".h5 .hdf5 .keras ", "a Keras model"},
    {".caffemodel .dlc .hef .mlir .mnn .nnef .param .pdmodel .rknn .tmfile .uff ", "another runtime's model"},
    {".ckpt .ggml .gguf .npy .npz .pickle .pkl .safetensors .onnx_data .onnx.data ", "a file of weights"},
    {".7z .br .bz2 .gz .lz4 .rar .tar .tgz .xz .zip .zst ",
     "a compressed file",
     {},
     "compress it afterwards"},
    {".dot .htm .html .jpeg .jpg .pdf .png .svg ", "a picture", {}, "`graphlens view -o` draws the graph"},
    {".csv .md .py .toml .yaml .yml ", "another kind of text"},
});

std::string_view usual_names(std::string_view format) {
  if (format == "onnx") return "an ONNX model is written as .onnx, .onnxtxt, .textproto or .json";
  if (format == "ge") return "a GE graph is written as .air, or as text with .txt";
  return "a TensorFlow graph is written as .pb, .pbtxt, .meta or a folder";
}

}  // namespace

void require_file_name(const std::string& path) {
  const std::filesystem::path entry = entry_of(path);
  if (entry.filename() == "-" || entry.parent_path() == "/dev" || entry.native().starts_with("/proc/")) {
    throw WriteError(fmt::format("cannot write to {}: the output must be a file, not a stream; name one",
                                 entry.filename() == "-" ? "'-'" : path));
  }
}

void require_name_fits(const std::string& path, std::string_view format) {
  const std::string name = lower_case(std::filesystem::path(path).filename().native());
  for (const KnownEnding& known : known_endings) {
    if (known.format == format) continue;
    for (std::string_view rest = known.endings; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
      const std::string_view ending = rest.substr(0, rest.find(' '));
      if (ending.starts_with('.') ? !name.ends_with(ending) : name != ending) continue;
      throw WriteError(fmt::format("cannot write {}: {} means {}, and {}{}{}", path, ending, known.meaning,
                                   usual_names(format), known.advice.empty() ? "" : "; ", known.advice));
    }
  }
}

}  // namespace graphlens
