// A file whose reads and writes are the host's callbacks. Like those in /proc, it has no size until
// it is opened.
#include "sandbox/vfs/callback_file.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace stockade::sandbox {
namespace {

class CallbackFileSystem : public FileSystem,
                           public std::enable_shared_from_this<CallbackFileSystem> {
 public:
  CallbackFileSystem(FileCallbacks callbacks, std::shared_ptr<Quota> quota)
      : callbacks_(std::move(callbacks)), quota_(std::move(quota)) {}

  Result<FileStatus> stat(Path path) override { return status(0); }

  Result<std::shared_ptr<File>> open(Path path, int access) override {
    std::string content;
    if (access != O_WRONLY && callbacks_.read) content = OR_RETURN(callbacks_.read());
    // Descriptors share equal content, so that opening many does not multiply it.
    std::shared_ptr<const std::string> shared = last_content_.lock();
    if (!shared || *shared != content) shared = std::make_shared<std::string>(std::move(content));
    last_content_ = shared;
    return std::make_shared<Opened>(shared_from_this(), std::move(shared));
  }

  bool is_writable() const override { return callbacks_.write != nullptr; }

 private:
  class Opened : public File {
   public:
    Opened(std::shared_ptr<CallbackFileSystem> owner, std::shared_ptr<const std::string> content)
        : owner_(std::move(owner)), content_(std::move(content)) {}

    Result<FileStatus> stat() override { return owner_->status(std::ssize(*content_)); }

    Result<size_t> read(int64_t offset, Span<char> into) override {
      return offset < std::ssize(*content_) ? content_->copy(into.data(), into.size(), offset) : 0;
    }

    Result<size_t> write(int64_t offset, std::string_view bytes) override {
      if (owner_->quota_) OR_RETURN(owner_->quota_->charge(bytes.size()));
      OR_RETURN(owner_->callbacks_.write(std::string(bytes)));  // a copy the worker cannot change
      return bytes.size();
    }

    Result<> truncate(int64_t size) override { return {}; }

   private:
    std::shared_ptr<CallbackFileSystem> owner_;
    std::shared_ptr<const std::string> content_;
  };

  FileStatus status(int64_t size) const {
    return {.mode = S_IFREG | (is_writable() ? 0666U : 0444U), .inode = 1, .size = size};
  }

  FileCallbacks callbacks_;
  std::shared_ptr<Quota> quota_;
  std::weak_ptr<const std::string> last_content_;
};

}  // namespace

std::shared_ptr<FileSystem> callback_file(FileCallbacks callbacks, std::shared_ptr<Quota> quota) {
  return std::make_shared<CallbackFileSystem>(std::move(callbacks), std::move(quota));
}

}  // namespace stockade::sandbox
