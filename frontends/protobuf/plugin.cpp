#include "frontends/protobuf/plugin.h"

#include "os/library.h"
#include "os/process.h"

namespace graphlens::proto {
namespace {

// Opened as the program starts, and never closed: other threads may still run while it exits.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const LazyLibrary& library = *new LazyLibrary(installation_folder() / "lib/graphlens/libgraphlens_plugin.so");

}  // namespace

const void* plugin_table(const char* name) { return library.symbol(name); }

const Plugin& plugin() {
  static const auto& table = *static_cast<const Plugin*>(plugin_table("graphlens_protobuf_plugin"));
  return table;
}

}  // namespace graphlens::proto
