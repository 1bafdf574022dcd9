// A coding line is a comment on the first line, or on the second if the first holds no code.
#include "interp/syntax/encoding.h"

#include "interp/syntax/characters.h"
#include "interp/syntax/pacer.h"

namespace stockade::py {
namespace {

using characters::is_blank;
using characters::is_digit;
using characters::is_letter;

std::string_view take_while(std::string_view& text, Pacer& pacer, bool (*accepts)(char)) {
  size_t size = 0;
  for (; size < text.size() && accepts(text[size]); ++size) pacer.step();
  std::string_view taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

std::string_view name_in_comment(std::string_view comment, Pacer& pacer) {
  for (; !comment.empty(); comment.remove_prefix(1)) {
    pacer.step();
    if (!comment.starts_with("coding:") && !comment.starts_with("coding=")) continue;
    std::string_view rest = comment.substr(sizeof "coding");
    take_while(rest, pacer, [](char byte) { return byte == ' ' || byte == '\t'; });
    std::string_view name = take_while(rest, pacer, [](char byte) {
      return is_letter(byte) || is_digit(byte) || byte == '-' || byte == '_' || byte == '.';
    });
    if (!name.empty()) return name;
  }
  return {};
}

// Editors add suffixes, as in "utf-8-unix".
bool is_spelling_of(std::string_view name, std::string_view standard) {
  for (size_t i = 0; i <= standard.size(); ++i) {
    if (i == name.size()) return i == standard.size();
    int folded = name[i] == '_' ? '-' : is_letter(name[i]) ? name[i] | 32 : name[i];
    if (folded != (i < standard.size() ? standard[i] : '-')) return false;
  }
  return true;
}

std::string_view standard_name(std::string_view name) {
  if (is_spelling_of(name, "utf-8")) return "utf-8";
  bool is_latin = is_spelling_of(name, "latin-1") || is_spelling_of(name, "iso-8859-1") ||
                  is_spelling_of(name, "iso-latin-1");
  return is_latin ? "iso-8859-1" : name;
}

}  // namespace

SourceEncoding find_encoding(Workspace& workspace, std::string_view bytes) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  SourceEncoding found{.has_bom = bytes.starts_with(kMark)};
  if (found.has_bom) bytes.remove_prefix(kMark.size());
  found.body = bytes;

  Pacer pacer(workspace);
  for (int number = 1; number <= 2 && found.declared.empty() && !bytes.empty(); ++number) {
    std::string_view line =
        take_while(bytes, pacer, [](char byte) { return byte != '\n' && byte != '\r'; });
    if (!bytes.empty()) bytes.remove_prefix(bytes.starts_with("\r\n") ? 2 : 1);
    take_while(line, pacer, is_blank);
    if (!line.empty() && line.front() != '#') break;
    found.declared = standard_name(name_in_comment(line, pacer));
  }
  return found;
}

}  // namespace stockade::py
