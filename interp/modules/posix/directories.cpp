// listdir() and scandir(). A directory is read whole, so no descriptor is left open.
#include <fcntl.h>
#include <sys/stat.h>

#include "interp/modules/io/buffered.h"
#include "interp/modules/posix/arguments.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

struct Entry : Object {
  static Type klass;

  Value name;
  Value path;
  uint64_t inode;
  uint32_t file_type;
  Value statuses[2];  // of the entry itself and of its target; empty until they are needed
};

struct Scan : Object {
  static Type klass;

  Values entries;  // those that are left
};

class OpenDirectory {
 public:
  OpenDirectory(Host& host, int64_t fd) : host_(host), fd_(static_cast<int>(fd)) {}
  OpenDirectory(const OpenDirectory&) = delete;
  ~OpenDirectory() { host_.close(fd_); }
  int64_t next(DirectoryEntry& entry) { return host_.read_directory(fd_, entry); }

 private:
  Host& host_;
  int fd_;
};

// The list of what `describe(directory, name, entry)` makes of each entry.
template <class Describe>
Result<List*> read_directory(Vm& vm, OrNone<FilePath> given, Describe describe) {
  FilePath path = given.value_or({"."_s, "."});
  OpenDirectory directory(*vm.host, TRY(open_descriptor(vm, path, O_RDONLY | O_DIRECTORY, 0)));
  auto* all = make<List>(vm);
  DirectoryEntry entry;
  while (TRY(checked(vm, until_done(vm, [&] { return directory.next(entry); }), path.name)) != 0)
    all->append(vm, TRY(describe(path, std::string_view(entry.name, entry.name_size), entry)));
  return all;
}

Result<List*> posix_listdir(Vm& vm, OrNone<FilePath> path) {
  return read_directory(vm, path,
                        [&](FilePath directory, std::string_view name, const DirectoryEntry&) {
                          return name_like(vm, directory.name, name);
                        });
}

Result<Value> make_entry(Vm& vm, FilePath directory, std::string_view name,
                         const DirectoryEntry& found) {
  Vector<char> path;
  path.append(vm, {directory.bytes.data(), directory.bytes.size()});
  if (!directory.bytes.ends_with('/')) path.push(vm, '/');
  path.append(vm, {name.data(), name.size()});
  auto* entry = make<Entry>(vm);
  entry->name = TRY(name_like(vm, directory.name, name));
  entry->path = TRY(name_like(vm, directory.name, {path.data(), path.size()}));
  entry->inode = found.inode;
  entry->file_type = found.type;
  return entry;
}

Result<Scan*> posix_scandir(Vm& vm, OrNone<FilePath> path) {
  List* entries =
      TRY(read_directory(vm, path, [&](auto... details) { return make_entry(vm, details...); }));
  auto* scan = make<Scan>(vm);
  scan->entries = entries->items.view();
  return scan;
}

Result<Value> scan_next(Vm&, Scan& self) {
  if (self.entries.empty()) return Value();
  Value entry = self.entries[0];
  self.entries = self.entries.from(1);
  return entry;
}

Value scan_enter(Vm&, Scan& self) { return self; }
void scan_close(Vm&, Scan& self, Values) { self.entries = {}; }

bool entry_is_symlink(Vm&, Entry& self) { return S_ISLNK(self.file_type); }

Result<Value> entry_stat(Vm& vm, Entry& self, Optional<bool> follows_link) {
  bool follows = follows_link.value_or(true) && entry_is_symlink(vm, self);
  Value& status = self.statuses[follows ? 1 : 0];
  if (!status) status = TRY(stat_of_path(vm, TRY(FilePath::of(vm, self.path)), follows));
  return status;
}

template <uint32_t kType>
Result<bool> entry_is(Vm& vm, Entry& self, Optional<bool> follows_link) {
  if (!follows_link.value_or(true) || !entry_is_symlink(vm, self)) return self.file_type == kType;
  Result<Value> status = entry_stat(vm, self, follows_link);
  if (status.failed() && catch_raised(vm, exc::FileNotFoundError) != nullptr) return false;
  return (as<Tuple>(TRY(status))->at(0).as_small() & S_IFMT) == kType;
}

Result<Str*> entry_repr(Vm& vm, Entry& self) {
  return message(vm, "<DirEntry {}>", TRY(repr(vm, self.name)));
}

constexpr Member kEntryMembers[] = {
    field<&Entry::name>("name"),
    field<&Entry::path>("path"),
    method<binding::read_field<&Entry::path>>("__fspath__"),
    method<binding::read_field<&Entry::inode>>("inode"),
    method<entry_is_symlink>("is_symlink"),
    method<entry_is<S_IFDIR>>("is_dir", "*, follow_symlinks"),
    method<entry_is<S_IFREG>>("is_file", "*, follow_symlinks"),
    method<entry_stat>("stat", "*, follow_symlinks"),
    method<entry_repr>("__repr__"),
};
constexpr Member kScanMembers[] = {
    method<scan_enter>("__enter__"),
    method<scan_close>("__exit__"),
    method<scan_close>("close"),
};

Type Entry::klass{{.name = "posix.DirEntry",
                   .layout = layout_of<Entry>(),
                   .flags = kGeneric,
                   .members = kEntryMembers}};
Type Scan::klass{{
    .name = "posix.ScandirIterator",
    .layout = layout_of<Scan>(),
    .members = kScanMembers,
    .next = next_of<Scan, scan_next>,
}};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, Entry::klass);
  return {};
}

constexpr Member kFunctions[] = {function<posix_listdir>("listdir", "path"),
                                 function<posix_scandir>("scandir", "path")};
const NativeModule kPart{"posix", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
