// The meaning of --mount, --tmp and SCRIPT.
#include "cli/mounts.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>
#include <stdexcept>

#include "sandbox/vfs/callback_file.h"
#include "sandbox/vfs/descriptor.h"
#include "sandbox/vfs/host_file_system.h"
#include "sandbox/vfs/standard_tree.h"

namespace stockade::cli {
namespace {

using namespace sandbox;

constexpr size_t kLongestPipedScript = 64 << 20;

// The guest path begins at the last ":/", so a host path may hold colons.
void add_written_mount(Tree& tree, const std::string& text, const std::shared_ptr<Quota>& quota) {
  const size_t colon = text.rfind(":/");
  if (colon == 0 || colon == std::string::npos) {
    throw std::invalid_argument("'" + text +
                                "' is not HOST:GUEST[:ro|rw|overlay], where GUEST starts with /");
  }
  const std::string host = text.substr(0, colon);
  const size_t second_colon = text.find(':', colon + 1);
  const std::string guest = text.substr(colon + 1, second_colon - colon - 1);
  const std::string mode = second_colon == std::string::npos ? "ro" : text.substr(second_colon + 1);
  if (mode != "ro" && mode != "rw" && mode != "overlay") {
    throw std::invalid_argument("the mode '" + mode + "' is not ro, rw or overlay");
  }
  using enum Mount::Mode;
  add_mount(tree,
            Mount{host, guest,
                  mode == "ro"   ? kReadOnly
                  : mode == "rw" ? kReadWrite
                                 : kOverlay},
            quota);
}

void naming_option(const std::string& option, const auto& action) {
  try {
    action();
  } catch (const std::exception& error) {
    throw std::invalid_argument(option + ": " + error.what());
  }
}

// For a script that is a pipe, as the shell's <(...) makes.
std::shared_ptr<FileSystem> copy_of_stream(const Descriptor& stream, const std::string& what) {
  std::string text;
  char piece[4096];
  while (const ssize_t count = or_throw(read(stream.get(), piece, sizeof piece), what)) {
    text.append(piece, count);
    if (text.size() > kLongestPipedScript) throw std::length_error(what + ": it is over 64 MiB");
  }
  return callback_file({.read = [text = std::move(text)] { return text; }});
}

}  // namespace

void build_tree(Tree& tree, const MountOptions& options, uint64_t file_bytes) {
  const auto quota = std::make_shared<Quota>(file_bytes);
  if (!options.tmp.empty()) {
    naming_option("--tmp", [&] { tree.mounts().mount("/tmp", host_file_system(options.tmp)); });
  }
  for (const std::string& mount : options.mounts) {
    naming_option("--mount", [&] { add_written_mount(tree, mount, quota); });
  }
  naming_option("--tmp", [&] { complete_tree(tree, quota); });
}

std::string place_script(Tree& tree, const std::string& script) {
  const Result<FileStatus> mounted = tree.stat(script);
  if (mounted && S_ISREG(mounted->mode)) {
    return tree.canonical(script, Tree::Follow::kAllLinks).value();
  }
  const std::string what = "cannot open the script '" + script + "'";
  const Descriptor file(or_throw(open(script.c_str(), O_RDONLY | O_CLOEXEC), what));
  struct stat status;
  or_throw(fstat(file.get(), &status), what);
  auto files = S_ISREG(status.st_mode) ? host_file_system(script) : copy_of_stream(file, what);
  // It keeps its own path, so that a traceback leads to the real file, but hides nothing mounted.
  std::string path = std::filesystem::absolute(script).lexically_normal();
  const auto is_free = [&] {
    const Result<FileStatus> found = tree.stat(path, Tree::Follow::kAllButLast);
    return !found && found.error() == ENOENT &&
           tree.canonical(path, Tree::Follow::kAllLinks) == path;
  };
  if (!is_free()) path = join("/script", split(path).name);
  tree.mounts().mount(path, std::move(files), MountTable::Listing::kUnlisted);
  return path;
}

}  // namespace stockade::cli
