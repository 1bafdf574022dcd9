// Look-ups in the archives.
#include "interp/library/library.h"

#include <algorithm>

namespace stockade::py {

namespace {

const ArchivedFile* find_in(const Archive& archive, std::string_view path) {
  Span<const ArchivedFile> files = archive.files.view();
  const ArchivedFile* found = std::ranges::lower_bound(
      files, path, {}, [](const ArchivedFile& file) { return file.path.text(); });
  return found != files.end() && found->path.text() == path ? found : nullptr;
}

}  // namespace

const ArchivedFile* find_library_module(std::string_view dotted_name) {
  constexpr size_t kLongestName = 128;
  constexpr std::string_view kEndings[] = {".py", "/__init__.py"};
  if (dotted_name.size() > kLongestName || dotted_name.contains('/')) return nullptr;
  char path[kLongestName + kEndings[1].size()];
  char* stem_end = std::ranges::replace_copy(dotted_name, path, '.', '/').out;
  for (const Archive* archive : kArchives) {
    for (std::string_view ending : kEndings) {
      char* end = std::ranges::copy(ending, stem_end).out;
      if (const ArchivedFile* file = find_in(*archive, {path, end})) return file;
    }
  }
  return nullptr;
}

const ArchivedFile* find_library_file(std::string_view absolute_path) {
  if (!absolute_path.starts_with(kLibraryFolder)) return nullptr;
  std::string_view path = absolute_path.substr(kLibraryFolder.size());
  if (!path.starts_with('/')) return nullptr;
  for (const Archive* archive : kArchives) {
    if (const ArchivedFile* file = find_in(*archive, path.substr(1))) return file;
  }
  return nullptr;
}

std::string_view library_source(std::string_view absolute_path) {
  const ArchivedFile* file = find_library_file(absolute_path);
  return file == nullptr ? std::string_view() : file->source.text();
}

bool is_own_library_file(const ArchivedFile& file) {
  return find_in(stockade_own_archive, file.path.text()) == &file;
}

}  // namespace stockade::py
