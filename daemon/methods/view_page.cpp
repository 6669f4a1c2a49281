#include "daemon/methods/view_page.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "os/process.h"
#include "protocol/error.h"

namespace graphlens {
namespace {

std::string read_asset(std::string_view name) {
  const auto path = installation_folder() / "share/graphlens/view" / name;
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) {
    throw RpcError(
        ErrorCode::file_error,
        fmt::format("the graph view's web app is not installed: {} is missing; .svg and .dot files can "
                    "be written without it",
                    path.string()));
  }
  return std::move(text).str();
}

/// With no "<", nothing in it can end the element that it stands in.
std::string embeddable(const Json& json) {
  std::string text;
  for (const char c : serialize(json)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string view_page(const Json& setup, bool is_live) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; worker-src blob:; img-src data:{1}">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>graphlens</title>
<style nonce="{0}">{2}</style>
<script id="setup" type="application/json">{3}</script>
</head>
<body>
<script nonce="{0}">{4}</script>
</body>
</html>
)",
                     random_token(), is_live ? "; connect-src 'self'" : "", read_asset("view.css"),
                     embeddable(setup), read_asset("view.js"));
}

}  // namespace graphlens
