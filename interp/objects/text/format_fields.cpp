// str.format and str.format_map.
#include <charconv>

#include "interp/objects/attributes.h"
#include "interp/objects/errors.h"
#include "interp/objects/protocols.h"
#include "interp/objects/text/field_parser.h"
#include "interp/objects/text/format.h"

namespace stockade::py {
namespace {

Result<Value> converted(Vm& vm, Value value, char32_t conversion) {
  if (conversion == 0) return value;
  if (conversion == 'r') return repr(vm, value);
  if (conversion == 's') return str(vm, value);
  if (conversion == 'a') return ascii(vm, value);
  if (conversion > ' ' && conversion < 0x7F) {
    return raise(vm, exc::ValueError, "Unknown conversion specifier {}",
                 Str::from_char(vm, conversion));
  }
  char digits[8];
  char* end = std::to_chars(digits, digits + sizeof digits, uint32_t{conversion}, 16).ptr;
  return raise(vm, exc::ValueError, "Unknown conversion specifier \\x{}",
               std::string_view(digits, end));
}

class FieldFormatter {
 public:
  // Names are looked up in `mapping`, unless that is empty.
  FieldFormatter(Vm& vm, const Args& args, Value mapping)
      : vm_(vm), args_(args), mapping_(mapping) {}

  Result<Str*> expand(const Chars& pattern, int depth = 0) {
    if (depth > kDeepest) return raise(vm_, exc::ValueError, "Max string recursion exceeded");
    StrBuilder out(vm_);
    for (size_t at = 0; at < pattern.length; vm_.poll()) {
      PatternPiece piece;
      TRY(read_pattern_piece(vm_, pattern, at, piece));
      if (!piece.literal.empty()) out.add_chars(piece.literal);
      if (!piece.has_field) continue;
      Value value = TRY(converted(vm_, TRY(resolve(piece.name)), piece.conversion));
      Str* spec =
          piece.spec_has_fields ? TRY(expand(piece.spec, depth + 1)) : make_str(vm_, piece.spec);
      out.add(TRY(format(vm_, value, spec)));
    }
    return out.finish();
  }

 private:
  static constexpr int kDeepest = 1;  // a spec may hold fields, but their specs may not

  Result<Value> resolve(const Chars& name) {
    if (name.empty()) return positional(-1);
    NamePart first = TRY(read_first_name_part(vm_, name));
    Value value =
        TRY(first.text.empty() || first.number >= 0 ? positional(first.number) : named(first.text));
    for (size_t at = first.text.length; at < name.length; vm_.poll()) {
      NamePart part = TRY(read_later_name_part(vm_, name, at));
      value = TRY(part.is_attribute ? get_attribute(vm_, value, make_str(vm_, part.text))
                                    : get_item(vm_, value, part.key(vm_)));
    }
    return value;
  }

  // A negative number asks for the next.
  Result<Value> positional(int64_t number) {
    if (number < 0 && numbered_by_hand_) {
      return raise(vm_, exc::ValueError,
                   "cannot switch from manual field specification to automatic field numbering");
    }
    if (number >= 0 && next_automatic_ != 0) {
      return raise(vm_, exc::ValueError,
                   "cannot switch from automatic field numbering to manual field specification");
    }
    numbered_by_hand_ = number >= 0;
    size_t index = numbered_by_hand_ ? number : next_automatic_++;
    if (mapping_) return raise(vm_, exc::ValueError, "Format string contains positional fields");
    if (index < args_.count) return args_[index];
    return raise(vm_, exc::IndexError,
                 "Replacement index {} out of range for positional args tuple", index);
  }

  Result<Value> named(const Chars& name) {
    if (mapping_) return get_item(vm_, mapping_, make_str(vm_, name));
    for (size_t i = 0; i < args_.keyword_count(); ++i) {
      if (equal_chars(vm_, *as<Str>(args_.keywords->at(i)), name)) return args_.keyword_values()[i];
      vm_.poll();
    }
    return raise_with(vm_, exc::KeyError, {make_str(vm_, name)});
  }

  Vm& vm_;
  Args args_;
  Value mapping_;
  size_t next_automatic_ = 0;
  bool numbered_by_hand_ = false;
};

}  // namespace

Result<Str*> format_fields(Vm& vm, Str& pattern, Args args) {
  return FieldFormatter(vm, args, {}).expand(pattern);
}

Result<Str*> format_fields_from(Vm& vm, Str& pattern, Value mapping) {
  return FieldFormatter(vm, {}, mapping).expand(pattern);
}

}  // namespace stockade::py
