#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/lsp/checked_model.h"
#include "daemon/lsp/positions.h"
#include "daemon/lsp/uri.h"

namespace graphlens::lsp {

constexpr std::uint32_t lines_per_page = 10'000;

struct Location {
  std::uint32_t page = own_file;
  Range range;
};

/// A checked model as a client sees it: documents, and places in them. For one thread.
class Pages {
 public:
  /// `spellings` has the client's own URIs of the documents that are open.
  Pages(CheckedPtr model, Encoding encoding, std::map<std::uint32_t, std::string> spellings);

  [[nodiscard]] const CheckedModel& model() const { return *model_; }
  [[nodiscard]] bool is_listing() const { return !model_->file; }
  [[nodiscard]] std::uint32_t count() const;
  [[nodiscard]] std::uint32_t first() const { return is_listing() ? 1 : own_file; }
  [[nodiscard]] bool has(std::uint32_t page) const { return page >= first() && page - first() < count(); }
  [[nodiscard]] std::string uri(std::uint32_t page) const;
  /// Of a page of the listing. If there is no such page, a comment says why.
  [[nodiscard]] std::string text(std::uint32_t page) const;

  /// The comment at one end of a page, which names its neighbour.
  struct Link {
    std::uint32_t target = 0;
    std::string text;
    /// Of the whole comment.
    Range range;
  };
  [[nodiscard]] std::vector<Link> links(std::uint32_t page) const;

  // Lines of the model's text.
  [[nodiscard]] std::uint32_t first_line(std::uint32_t page) const;
  [[nodiscard]] std::uint32_t last_line(std::uint32_t page) const;

  /// On the page where it begins. What is nowhere is the first line.
  Location locate(const TextRange& range);
  Location locate(const Anchor& anchor) { return locate(model_->text->range_of(anchor)); }
  /// As much of it as lies on the page.
  Range range_on(std::uint32_t page, const TextRange& range);
  /// The nearest place on the page.
  TextPosition position_at(std::uint32_t page, Position position);

 private:
  Position convert(std::uint32_t page, TextPosition position);
  void load(std::uint32_t line);
  /// What the client counts before a line's first column: a byte order mark that it sent.
  [[nodiscard]] std::uint32_t hidden_units(std::uint32_t line) const;

  CheckedPtr model_;
  Encoding encoding_;
  std::map<std::uint32_t, std::string> spellings_;

  // The place last converted, so that a long line is not walked once for each name in it.
  std::uint32_t line_number_ = 0;
  std::string line_;
  std::size_t bytes_ = 0;
  std::uint32_t units_ = 0;
};

}  // namespace graphlens::lsp
