// How source bytes declare their encoding: a byte order mark, or a coding line (PEP 263).
#pragma once

#include <string_view>

#include "interp/syntax/workspace.h"

namespace stockade::py {

struct SourceEncoding {
  bool has_bom = false;
  // Empty if there is no coding line. Spellings of "utf-8" and "iso-8859-1" become those.
  std::string_view declared;
  // The bytes after the mark.
  std::string_view body;
};

SourceEncoding find_encoding(Workspace& workspace, std::string_view bytes);

}  // namespace stockade::py
