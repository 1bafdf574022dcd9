// The host's way into a jail's files.
#include "sandbox/pool/jail.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "sandbox/pool/pooled_core.h"

namespace stockade::sandbox {
namespace {

template <class T>
T value_or_throw(Result<T> result, std::string_view path) {
  if (!result) throw std::system_error(result.error(), std::generic_category(), std::string(path));
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

template <class Work>
auto with_turn(JailCore& core, Work work) {
  if (core.is_inherited()) {
    throw std::system_error(ESTALE, std::generic_category(),
                            "the jail belongs to the process that forked this one");
  }
  const JailCore::Turnstile turn(core);
  return work(static_cast<PooledCore&>(core));
}

Result<std::string> read_whole(Tree& tree, std::string_view path) {
  const std::shared_ptr<OpenFile> file = OR_RETURN(tree.open(path, O_RDONLY));
  std::string bytes;
  char piece[16 << 10];
  while (const size_t count = OR_RETURN(file->read({piece, sizeof piece}))) {
    bytes.append(piece, count);
  }
  return bytes;
}

Result<> write_whole(Tree& tree, std::string_view path, std::string_view bytes) {
  for (size_t slash = path.find('/', 1); slash != std::string_view::npos;
       slash = path.find('/', slash + 1)) {
    if (!tree.stat(path.substr(0, slash))) OR_RETURN(tree.make_directory(path.substr(0, slash)));
  }
  const std::shared_ptr<OpenFile> file = OR_RETURN(tree.open(path, O_WRONLY | O_CREAT | O_TRUNC));
  while (!bytes.empty()) bytes.remove_prefix(OR_RETURN(file->write(bytes)));
  return {};
}

std::vector<std::string> list_all(FileSystem& files) {
  std::vector<std::string> paths;
  for (std::vector<std::string> folders{""}; !folders.empty();) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    for (const std::string& name : files.list(folder).value_or(std::vector<std::string>())) {
      std::string path = join(folder, name);
      const uint32_t mode = files.stat(path).value_or(FileStatus()).mode;
      if (S_ISREG(mode)) paths.push_back(join("/tmp", path));
      // Renames can nest folders deeper than any path reaches.
      if (S_ISDIR(mode) && path.size() < kLongestPath) folders.push_back(std::move(path));
    }
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

int Jail::process_id() const { return static_cast<PooledCore&>(core()).process_id(); }

std::string Jail::read_file(std::string_view path) {
  return with_turn(core(), [&](PooledCore& core) {
    return value_or_throw(read_whole(core.tree(), path), path);
  });
}

void Jail::write_file(std::string_view path, std::string_view bytes) {
  with_turn(core(),
            [&](PooledCore& core) { value_or_throw(write_whole(core.tree(), path, bytes), path); });
}

void Jail::remove_file(std::string_view path) {
  with_turn(core(), [&](PooledCore& core) { value_or_throw(core.tree().unlink(path), path); });
}

std::vector<std::string> Jail::list_files() {
  return with_turn(core(), [](PooledCore& core) {
    return core.memory_files() != nullptr ? list_all(*core.memory_files())
                                          : std::vector<std::string>();
  });
}

}  // namespace stockade::sandbox
