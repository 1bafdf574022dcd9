// A tree of nodes in memory. An overlay is the same tree, whose nodes start as references to the
// lower file system and fetch their entries or content when first needed. So it has no whiteouts.
#include "sandbox/vfs/memory_file_system.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <chrono>
#include <map>
#include <optional>
#include <system_error>

#include "sandbox/vfs/sparse_bytes.h"

namespace stockade::sandbox {
namespace {

// What the nodes of one file system share.
struct Volume {
  std::shared_ptr<Quota> quota;
  std::shared_ptr<FileSystem> lower;
  uint64_t device = 0;
  uint64_t last_inode = 0;
};

uint64_t new_device_number() {
  static std::atomic<uint64_t> next = 1ULL << 40;  // clear of the kernel's
  return next++;
}

struct Node {
  Node(std::shared_ptr<Volume> owner, FileStatus initial)
      : volume(std::move(owner)), status(initial) {
    status.links = 1;
    status.device = volume->device;
    status.inode = ++volume->last_inode;
  }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  // Renaming can nest folders to any depth, so this must not recurse.
  ~Node() {
    volume->quota->refund(charged_bytes, charged_names);
    std::vector<std::shared_ptr<Node>> doomed;
    const auto adopt_entries = [&](Node& folder) {
      for (auto& [name, entry] : folder.entries) doomed.push_back(std::move(entry));
      folder.entries.clear();
    };
    adopt_entries(*this);
    while (!doomed.empty()) {
      const std::shared_ptr<Node> node = std::move(doomed.back());
      doomed.pop_back();
      adopt_entries(*node);
    }
  }

  void touch() { status.modified_ns = status.changed_ns = file_time_now(); }

  Result<> resize(int64_t size) {
    const auto bytes = static_cast<uint64_t>(size);
    if (bytes > charged_bytes) {
      OR_RETURN(volume->quota->charge(bytes - charged_bytes));
    } else {
      volume->quota->refund(charged_bytes - bytes);
      content.erase_from(bytes);
    }
    charged_bytes = bytes;
    status.size = size;
    return {};
  }

  Result<> fetch_entries() {
    if (!S_ISDIR(status.mode)) return fail(ENOTDIR);
    if (!lower_path) return {};
    const std::vector<std::string> names = OR_RETURN(volume->lower->list(*lower_path));
    for (const std::string& name : names) {
      std::string path = join(*lower_path, name);
      const Result<FileStatus> found = volume->lower->stat(path);
      if (!found) continue;
      auto entry = std::make_shared<Node>(volume, *found);
      entry->lower_path = std::move(path);
      entries.emplace(name, std::move(entry));
    }
    lower_path.reset();
    return {};
  }

  std::shared_ptr<Volume> volume;
  FileStatus status;
  std::optional<std::string> lower_path;  // set while the entries, content or target are there
  std::map<std::string, std::shared_ptr<Node>, std::less<>> entries;
  SparseBytes content;  // of a file, or a link's target
  uint64_t charged_bytes = 0;
  uint64_t charged_names = 0;
};

class MemoryFile : public File {
 public:
  MemoryFile(std::shared_ptr<Node> node, std::shared_ptr<File> lower)
      : node_(std::move(node)), lower_(std::move(lower)) {}

  Result<FileStatus> stat() override { return node_->status; }

  Result<size_t> read(int64_t offset, Span<char> into) override {
    if (node_->lower_path) return lower_->read(offset, into);
    if (offset >= node_->status.size) return 0;
    into = into.first(std::min<uint64_t>(into.size(), node_->status.size - offset));
    node_->content.read(offset, into);
    return into.size();
  }

  Result<size_t> write(int64_t offset, std::string_view bytes) override {
    OR_RETURN(copy_up(node_->status.size));
    const uint64_t room = node_->status.size + node_->volume->quota->bytes_left();
    if (std::cmp_greater_equal(offset, room)) return fail(ENOSPC);
    bytes = bytes.substr(0, room - offset);
    const int64_t end = offset + std::ssize(bytes);
    if (end > node_->status.size) OR_RETURN(node_->resize(end));
    node_->content.write(offset, bytes);
    node_->touch();
    return bytes.size();
  }

  Result<> truncate(int64_t size) override {
    OR_RETURN(copy_up(std::min(size, node_->status.size)));
    OR_RETURN(node_->resize(size));
    node_->touch();
    return {};
  }

 private:
  // Makes the first `size` bytes of the lower file the node's own.
  Result<> copy_up(int64_t size) {
    if (!node_->lower_path) return {};
    if (std::cmp_greater(size, node_->volume->quota->bytes_left())) return fail(ENOSPC);
    SparseBytes copy;
    std::string buffer(std::min<uint64_t>(size, kLargestTransfer), 0);
    for (int64_t offset = 0; offset < size;) {
      const size_t count = OR_RETURN(lower_->read(offset, {buffer.data(), buffer.size()}));
      if (count == 0) break;
      copy.write(offset, std::string_view(buffer.data(), std::min<uint64_t>(count, size - offset)));
      offset += static_cast<int64_t>(count);
    }
    OR_RETURN(node_->resize(size));
    node_->content = std::move(copy);
    node_->lower_path.reset();
    return {};
  }

  std::shared_ptr<Node> node_;
  std::shared_ptr<File> lower_;
};

class MemoryFileSystem : public FileSystem {
 public:
  MemoryFileSystem(std::shared_ptr<Quota> quota, std::shared_ptr<FileSystem> lower,
                   FileStatus root_status)
      : volume_(std::make_shared<Volume>(std::move(quota), std::move(lower), new_device_number())),
        root_(std::make_shared<Node>(volume_, root_status)) {
    if (volume_->lower) root_->lower_path = "";
  }

  Result<FileStatus> stat(Path path) override { return OR_RETURN(find(path))->status; }

  Result<std::shared_ptr<File>> open(Path path, int access) override {
    std::shared_ptr<Node> node = OR_RETURN(find(path));
    std::shared_ptr<File> lower;
    if (node->lower_path) lower = OR_RETURN(volume_->lower->open(*node->lower_path, O_RDONLY));
    return std::make_shared<MemoryFile>(std::move(node), std::move(lower));
  }

  Result<std::vector<std::string>> list(Path path) override {
    const std::shared_ptr<Node> folder = OR_RETURN(find_folder(path));
    std::vector<std::string> names;
    names.reserve(folder->entries.size());
    for (const auto& [name, entry] : folder->entries) names.push_back(name);
    return names;
  }

  Result<std::string> read_link(Path path) override {
    const std::shared_ptr<Node> link = OR_RETURN(find(path));
    if (link->lower_path) return volume_->lower->read_link(*link->lower_path);
    std::string target(link->status.size, 0);
    link->content.read(0, {target.data(), target.size()});
    return target;
  }

  bool is_writable() const override { return true; }

  Result<std::shared_ptr<File>> create(Path path, uint32_t mode) override {
    std::shared_ptr<Node> node = OR_RETURN(add(path, S_IFREG | mode));
    return std::make_shared<MemoryFile>(std::move(node), nullptr);
  }

  Result<> make_directory(Path path, uint32_t mode) override {
    OR_RETURN(add(path, S_IFDIR | mode));
    return {};
  }

  Result<> make_link(Path path, const std::string& target) override {
    OR_RETURN(add(path, S_IFLNK | 0777, target));
    return {};
  }

  Result<> remove(Path path, bool is_directory) override {
    const SplitPath parts = split(path);
    const std::shared_ptr<Node> folder = OR_RETURN(find_folder(parts.folder));
    const auto entry = folder->entries.find(parts.name);
    if (entry == folder->entries.end()) return fail(ENOENT);
    if (is_directory) {
      OR_RETURN(entry->second->fetch_entries());
      if (!entry->second->entries.empty()) return fail(ENOTEMPTY);
    }
    entry->second->status.links = 0;
    folder->entries.erase(entry);
    folder->touch();
    return {};
  }

  Result<> rename(Path from, Path to) override {
    const SplitPath source = split(from);
    const SplitPath target = split(to);
    const std::shared_ptr<Node> node = OR_RETURN(find(from));
    const std::shared_ptr<Node> old_folder = OR_RETURN(find_folder(source.folder));
    const std::shared_ptr<Node> new_folder = OR_RETURN(find_folder(target.folder));
    if (new_folder->entries.contains(target.name))
      OR_RETURN(remove(to, S_ISDIR(node->status.mode)));
    old_folder->entries.erase(source.name);
    new_folder->entries.emplace(target.name, node);
    old_folder->touch();
    new_folder->touch();
    return {};
  }

  Result<> change_mode(Path path, uint32_t mode) override {
    const std::shared_ptr<Node> node = OR_RETURN(find(path));
    node->status.mode = (node->status.mode & S_IFMT) | mode;
    node->status.changed_ns = file_time_now();
    return {};
  }

  Result<> change_times(Path path, int64_t accessed_ns, int64_t modified_ns) override {
    const std::shared_ptr<Node> node = OR_RETURN(find(path));
    node->touch();
    node->status.accessed_ns = accessed_ns;
    node->status.modified_ns = modified_ns;
    return {};
  }

 private:
  Result<std::shared_ptr<Node>> find(std::string_view path) {
    std::shared_ptr<Node> node = root_;
    while (!path.empty()) {
      OR_RETURN(node->fetch_entries());
      const auto entry = node->entries.find(take_name(path));
      if (entry == node->entries.end()) return fail(ENOENT);
      node = entry->second;
    }
    return node;
  }

  Result<std::shared_ptr<Node>> find_folder(std::string_view path) {
    std::shared_ptr<Node> folder = OR_RETURN(find(path));
    OR_RETURN(folder->fetch_entries());
    return folder;
  }

  Result<std::shared_ptr<Node>> add(Path path, uint32_t mode, std::string_view content = {}) {
    const SplitPath parts = split(path);
    const std::shared_ptr<Node> folder = OR_RETURN(find_folder(parts.folder));
    if (folder->entries.contains(parts.name)) return fail(EEXIST);
    auto node = std::make_shared<Node>(volume_, FileStatus{.mode = mode});
    OR_RETURN(volume_->quota->charge(0, 1));
    node->charged_names = 1;
    OR_RETURN(node->resize(std::ssize(content)));
    node->content.write(0, content);
    node->touch();
    node->status.accessed_ns = node->status.modified_ns;
    folder->entries.emplace(parts.name, node);
    folder->touch();
    return node;
  }

  std::shared_ptr<Volume> volume_;
  std::shared_ptr<Node> root_;
};

}  // namespace

int64_t file_time_now() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::shared_ptr<FileSystem> memory_file_system(std::shared_ptr<Quota> quota) {
  const int64_t now = file_time_now();
  const FileStatus root{
      .mode = S_IFDIR | 0777, .accessed_ns = now, .modified_ns = now, .changed_ns = now};
  return std::make_shared<MemoryFileSystem>(std::move(quota), nullptr, root);
}

std::shared_ptr<FileSystem> overlay_file_system(std::shared_ptr<FileSystem> lower,
                                                std::shared_ptr<Quota> quota) {
  const Result<FileStatus> root = lower->stat("");
  if (!root) throw std::system_error(root.error(), std::generic_category(), "cannot overlay");
  return std::make_shared<MemoryFileSystem>(std::move(quota), std::move(lower), *root);
}

}  // namespace stockade::sandbox
