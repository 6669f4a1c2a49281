#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "frontends/onnx/checks/checks.h"

namespace graphlens::onnx {
namespace {

class AnnotationChecker {
 public:
  AnnotationChecker(const Analysis& analysis, GraphId graph, std::vector<Diagnostic>& found)
      : analysis_(analysis), graph_(graph), found_(found) {
    const Index& index = analysis.index();
    for (GraphId scope = graph; scope; scope = index[scope].parent) {
      for (const ValueId value : index[scope].values) values_.emplace(index[value].name.id(), value);
    }
  }

  void check(const QuantizationAnnotation& annotation) {
    if (find(annotation.value) == ValueId()) {
      report(annotation, annotation.value, Severity::warning, "is for a value that the graph does not have");
      return;
    }
    for (const Name name : {annotation.scale, annotation.zero_point}) {
      if (name.empty() || find(name)) continue;
      report(annotation, name, Severity::error,
             fmt::format("names '{}', which the graph does not have", name));
      return;
    }
    const Type& scale = analysis_.type(find(annotation.scale));
    const Type& zero_point = analysis_.type(find(annotation.zero_point));
    if (scale.dtype != DType::unknown && !is_float(scale.dtype)) {
      report(annotation, annotation.scale, Severity::error,
             fmt::format("has the scale '{}', which is {}, not a float", annotation.scale, scale.dtype));
    } else if (scale.shape && zero_point.shape &&
               conflict(product(*scale.shape), product(*zero_point.shape))) {
      report(annotation, annotation.zero_point, Severity::error,
             fmt::format("has the scale '{}' {} and the zero point '{}' {}, which differ in size",
                         annotation.scale, to_string(*scale.shape), annotation.zero_point,
                         to_string(*zero_point.shape)));
    } else if (scale.shape && scale.shape->size() == 1 &&
               !fits_an_axis(scale.shape->front(), analysis_.type(find(annotation.value)).shape)) {
      report(annotation, annotation.scale, Severity::error,
             fmt::format("has {} scales in '{}', and no axis of the value has that size",
                         scale.shape->front(), annotation.scale));
    }
  }

 private:
  static bool fits_an_axis(const Dim& count, const Shape& shape) {
    if (!shape || !conflict(count, 1)) return true;
    return std::ranges::any_of(*shape, [&](const Dim& dim) { return !conflict(dim, count); });
  }

  [[nodiscard]] ValueId find(Name name) const {
    const auto found = values_.find(name.id());
    return found != values_.end() && !name.empty() ? found->second : ValueId();
  }

  void report(const QuantizationAnnotation& annotation, Name value, Severity severity,
              std::string_view problem) {
    found_.push_back(
        {.code = Code::quantization,
         .severity = severity,
         .at = {.graph = graph_, .value = value},
         .message = fmt::format("the quantization annotation of '{}' {}", annotation.value, problem)});
  }

  const Analysis& analysis_;
  GraphId graph_;
  std::vector<Diagnostic>& found_;
  std::unordered_map<std::uint32_t, ValueId> values_;
};

}  // namespace

void check_annotations(const Analysis& analysis, std::vector<Diagnostic>& found) {
  for (const GraphId graph : analysis.index().graphs()) {
    const auto& annotations = analysis.index()[graph].graph->annotations;
    if (annotations.empty()) continue;
    AnnotationChecker checker(analysis, graph, found);
    for (const QuantizationAnnotation& annotation : annotations) checker.check(annotation);
  }
}

}  // namespace graphlens::onnx
