#include "daemon/lsp/pages.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "protocol/escape.h"

namespace graphlens::lsp {
namespace {

/// The lines of a page that come before those of the model.
std::uint32_t heading_lines(std::uint32_t page) { return page > 1 ? 1 : 0; }

std::string comment(std::string_view text) { return "# " + escape_unprintable(text); }

}  // namespace

Pages::Pages(CheckedPtr model, Encoding encoding, std::map<std::uint32_t, std::string> spellings)
    : model_(std::move(model)), encoding_(encoding), spellings_(std::move(spellings)) {}

std::uint32_t Pages::count() const {
  return is_listing() && model_->text ? ((model_->text->line_count() - 1) / lines_per_page) + 1 : 1;
}

std::string Pages::uri(std::uint32_t page) const {
  const auto spelling = spellings_.find(page);
  return spelling != spellings_.end() ? spelling->second : uri_of({model_->path, page});
}

std::string Pages::text(std::uint32_t page) const {
  if (!is_listing()) return comment(title_of({model_->path}) + " is text: open the file itself") + '\n';
  if (!model_->text) return comment(model_->error.message) + '\n';
  if (!has(page)) return comment("the listing ends in " + title_of({model_->path, count()})) + '\n';

  const std::vector<Link> neighbours = links(page);
  std::string text = page > 1 ? neighbours.front().text + '\n' : "";
  for (std::uint32_t line = first_line(page); line <= last_line(page); ++line) {
    text += model_->text->line(line);
    text += '\n';
  }
  if (page < count()) text += neighbours.back().text + '\n';
  return text;
}

std::vector<Pages::Link> Pages::links(std::uint32_t page) const {
  std::vector<Link> links;
  const auto add = [&](std::uint32_t target, std::string_view verb, std::uint32_t line) {
    const std::string text =
        comment(fmt::format("page {} of {}, {} {}", page, count(), verb, title_of({model_->path, target})));
    links.push_back({target, text, {{line, 0}, {line, units_in(text, encoding_)}}});
  };
  if (page > 1) add(page - 1, "continued from", 0);
  if (page >= 1 && page < count()) add(page + 1, "continued in", heading_lines(page) + lines_per_page);
  return links;
}

std::uint32_t Pages::first_line(std::uint32_t page) const {
  return is_listing() ? ((page - 1) * lines_per_page) + 1 : 1;
}

std::uint32_t Pages::last_line(std::uint32_t page) const {
  if (!is_listing()) return model_->file->line_count();
  return model_->text ? std::min(page * lines_per_page, model_->text->line_count()) : 1;
}

Location Pages::locate(const TextRange& range) {
  if (!is_known(range) || (is_listing() && !model_->text)) {
    return {first(), range_on(first(), {{1, 1}, {1, UINT32_MAX}})};
  }
  const std::uint32_t page = is_listing() ? ((range.begin.line - 1) / lines_per_page) + 1 : own_file;
  return {page, range_on(page, range)};
}

Range Pages::range_on(std::uint32_t page, const TextRange& range) {
  return {convert(page, range.begin), convert(page, std::max(range.begin, range.end))};
}

Position Pages::convert(std::uint32_t page, TextPosition position) {
  position = std::clamp(position, {first_line(page), 1}, {last_line(page), UINT32_MAX});
  load(position.line);
  const std::size_t bytes = std::min<std::size_t>(std::max(position.column, 1U) - 1, line_.size());
  if (bytes < bytes_) bytes_ = units_ = 0;
  units_ += units_in(std::string_view(line_).substr(bytes_, bytes - bytes_), encoding_);
  bytes_ = bytes;
  return {position.line - first_line(page) + heading_lines(page), hidden_units(position.line) + units_};
}

TextPosition Pages::position_at(std::uint32_t page, Position position) {
  if (position.line < heading_lines(page)) return {first_line(page), 1};
  const std::uint32_t offset = position.line - heading_lines(page);
  const bool is_past_end = offset > last_line(page) - first_line(page);
  const std::uint32_t line = is_past_end ? last_line(page) : first_line(page) + offset;
  load(line);
  const std::uint32_t units =
      is_past_end ? UINT32_MAX : position.character - std::min(position.character, hidden_units(line));
  return {line, static_cast<std::uint32_t>(bytes_in(line_, units, encoding_) + 1)};
}

void Pages::load(std::uint32_t line) {
  if (std::exchange(line_number_, line) == line) return;
  if (model_->file) {
    line_ = model_->file->line(line);
  } else {
    line_ = model_->text ? model_->text->line(line) : comment(model_->error.message);
  }
  bytes_ = units_ = 0;
}

std::uint32_t Pages::hidden_units(std::uint32_t line) const {
  if (line != 1 || !model_->buffer_version) return 0;
  return units_in(std::string_view(model_->file->bytes()).substr(0, model_->file->start()), encoding_);
}

}  // namespace graphlens::lsp
