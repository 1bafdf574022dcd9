// The layout of a library archive: Python files and their compiled code, with no absolute address.
//
// The index and the paths come first, then all code, then all source, so that a look-up touches
// few pages and source is read only for a traceback. The block is 8-byte aligned.
#pragma once

#include "interp/compiler/image.h"

namespace stockade::py {

struct ArchivedFile {
  ImageArray<char> path;  // such as "json/__init__.py"
  ImageArray<char> source;
  ImageArray<CodeImage> code;  // the root, or none for a file that is not Python

  bool is_package() const { return path.text().ends_with("/__init__.py"); }
};

struct Archive {
  ImageArray<ArchivedFile> files;  // sorted by path
};

}  // namespace stockade::py
