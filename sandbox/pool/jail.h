// Jail: a confined worker that answers call after call. Pool::jail() makes one.
//
// Any thread may use it: calls take turns. A host function may call its own jail again. In a child
// of fork() an inherited jail is dead, and leaves the parent's alone.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "calls/basic_jail.h"
#include "sandbox/controller/policy.h"
#include "sandbox/vfs/standard_tree.h"

namespace stockade::sandbox {

struct JailSettings {
  JailLimits limits = {};
  uint64_t file_bytes = 64 << 20;             // all that it writes to files; 0 for no limit
  std::vector<Mount> mounts = {};             // /tmp is in memory unless one of these replaces it
  std::vector<std::string> environment = {};  // NAME=VALUE
  std::vector<std::string> search_path = {};
  std::shared_ptr<HostObjects> objects = {};
  Policy policy = {};
};

class Jail : public BasicJail {
 public:
  int process_id() const;

  // The virtual tree, as the program sees it. Each works after close() too, waits for a running
  // call, and throws std::system_error.
  std::string read_file(std::string_view path);
  void write_file(std::string_view path, std::string_view bytes);  // makes missing folders
  void remove_file(std::string_view path);
  // The paths of the regular files in the in-memory /tmp, sorted.
  std::vector<std::string> list_files();

 private:
  friend class Pool;
  explicit Jail(std::shared_ptr<JailCore> core) : BasicJail(std::move(core)) {}
};

}  // namespace stockade::sandbox
