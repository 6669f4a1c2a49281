#include "daemon/lsp/checked_model.h"

#include <algorithm>

#include "core/io/file.h"
#include "daemon/crash_record.h"
#include "daemon/rpc/failure.h"
#include "daemon/services.h"
#include "daemon/workspace/document.h"
#include "daemon/workspace/formats.h"
#include "daemon/workspace/revision.h"

namespace graphlens::lsp {
namespace {

class Checker {
 public:
  Checker(Services& services, const CheckInput& input, const CheckedModel* last, const CheckedModel* readable,
          const Task& task)
      : services_(services), input_(input), last_(last), readable_(readable), task_(task) {}

  /// Null if the last one still holds.
  std::shared_ptr<CheckedModel> run() {
    next_->path = input_.path;
    next_->ignored_settings = input_.session.unreadable;
    find_settings();
    next_->policy = settings_.policy;
    try {
      read();
    } catch (const OptionError& error) {
      next_->ignored_settings["inputShapes"] = error.what();
      settings_.requested.input_shapes.clear();
      settings_.configured_shapes.clear();
      read();
    }
    if (next_->analysis) next_->policy = services_.audit.policy_for(settings_, *next_->analysis, task_);
    if (is_as_last()) return nullptr;
    lay_out();
    return next_;
  }

 private:
  /// A bad target must not take the other settings with it.
  void find_settings() {
    try {
      settings_ = settings_for(services_, input_);
    } catch (const ConfigError& error) {
      CheckInput rest = input_;
      rest.own.targets = rest.session.targets = {};
      try {
        settings_ = settings_for(services_, rest);
        next_->ignored_settings["target"] = error.what();
      } catch (const ConfigError& other) {
        next_->ignored_settings["all"] = other.what();
      }
    }
  }

  void read() {
    if (input_.buffer) {
      next_->syntax = syntax_for_content(head_of(input_.buffer->file->bytes()));
      // A text in a form without a source map is shown as a listing, like a binary file.
      if (next_->syntax != nullptr ||
          frontend_for_content(head_of(input_.buffer->file->bytes())) == nullptr) {
        read_buffer(*input_.buffer);
        return;
      }
    }
    const Snapshot snapshot = load_saved(services_, input_.path, settings_, task_);
    next_->revision = snapshot.revision->number;
    next_->analysis = snapshot.analysis;
    next_->error = snapshot.revision->error;
    saved_ = snapshot.revision->source;
  }

  void read_buffer(const Buffer& buffer) {
    const NotedWork work("checking the unsaved text of", input_.path);
    next_->file = buffer.file;
    next_->buffer_version = buffer.version;
    const Analysis* earlier = readable_ != nullptr ? readable_->analysis.get() : nullptr;
    ModelPtr model;
    if (earlier != nullptr && readable_->file == buffer.file &&
        has_current_external_files(earlier->model())) {
      model = earlier->shared_model();
    } else {
      const Revision read = read_source(input_.path, memory_source(buffer.file->bytes()),
                                        earlier != nullptr ? &earlier->model() : nullptr, task_);
      model = read.model;
      next_->error = read.error;
    }
    if (!model) return;

    const AnalysisOptions options = settings_.options_for(*model);
    if (earlier != nullptr && earlier->options() != options) earlier = nullptr;
    next_->analysis = earlier != nullptr && earlier->shared_model() == model
                          ? readable_->analysis
                          : std::make_shared<const Analysis>(model, options, earlier, task_);
  }

  [[nodiscard]] bool is_as_last() const {
    return last_ != nullptr && next_->analysis && last_->analysis == next_->analysis &&
           last_->revision == next_->revision && last_->policy == next_->policy &&
           last_->ignored_settings == next_->ignored_settings;
  }

  void lay_out() {
    const NotedWork work("listing", input_.path);
    if (saved_) {
      next_->syntax = syntax_for_content(read_head(*saved_));
      const bool has_places = next_->analysis || is_known(next_->error.where);
      if (next_->syntax != nullptr && has_places) {
        next_->file = std::make_shared<const TextFile>(read_range(*saved_, {0, saved_->size()}));
      }
    }
    if (!next_->analysis) return;
    const Analysis& analysis = *next_->analysis;
    next_->text = next_->file ? source_of(analysis, *next_->file, next_->syntax->outline_of(analysis.model()))
                              : listing_of(analysis);
    next_->diagnostics = review(analysis, next_->policy, task_);
  }

  Services& services_;
  const CheckInput& input_;
  const CheckedModel* last_;
  const CheckedModel* readable_;
  const Task& task_;
  Settings settings_;
  std::shared_ptr<const ByteSource> saved_;
  std::shared_ptr<CheckedModel> next_ = std::make_shared<CheckedModel>();
};

}  // namespace

Settings settings_for(Services& services, const CheckInput& input) {
  return services.settings.settings_for(
      {.model_path = input.path,
       .targets = input.own.targets.empty() ? input.session.targets : input.own.targets,
       .weights = input.own.weights || input.session.weights,
       .input_shapes = input.own.input_shapes,
       .default_shapes = input.session.input_shapes});
}

Snapshot load_saved(Services& services, const std::string& path, const Settings& settings, const Task& task) {
  return services.workspace.open(path)->snapshot(
      [&](const Model& model) { return settings.options_for(model); }, task);
}

CheckedPtr check_model(Services& services, const CheckInput& input, const CheckedPtr& last,
                       const CheckedPtr& readable, const Task& task) {
  try {
    const CheckedPtr next = Checker(services, input, last.get(), readable.get(), task).run();
    return next ? next : last;
  } catch (const Cancelled&) {
    throw;
  } catch (const FileChanged&) {
    throw;
  } catch (const std::exception&) {
    const auto failed = std::make_shared<CheckedModel>();
    failed->path = input.path;
    failed->is_missing = !input.buffer && !stamp_of(input.path);
    failed->error.message = error_for(std::current_exception(), "checking " + input.path).what();
    if (input.buffer) {
      failed->file = input.buffer->file;
      failed->buffer_version = input.buffer->version;
    }
    return failed;
  }
}

}  // namespace graphlens::lsp
