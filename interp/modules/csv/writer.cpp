// csv.writer
#include "interp/modules/csv/dialect.h"
#include "interp/objects/attributes.h"
#include "interp/objects/numbers/complex.h"
#include "interp/objects/text/search.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py::csv {
namespace {

struct Writer : Object {
  static Type klass;

  Dialect* dialect;
  Value write;
  bool special_bytes[256];  // is_special() of the commonest characters
};

bool is_special(Vm& vm, const Dialect& dialect, char32_t c) {
  vm.poll();
  return c == dialect.delimiter || c == dialect.escape || c == dialect.quote ||
         find_char(vm, *dialect.terminator, c) != kNotFound;
}

// Whether a special character follows an escape. If not, it is protected by quoting the field.
bool is_escaped(const Dialect& dialect, char32_t c) {
  return dialect.quoting == Quoting::None ||
         (c == dialect.quote ? !dialect.double_quote : c == dialect.escape);
}

Status add_field(StrBuilder& out, const Writer& writer, const Chars& text, bool quoted) {
  Vm& vm = out.vm();
  const Dialect& dialect = *writer.dialect;
  auto next_special = [&](size_t from) {
    vm.poll();
    return skip_while(vm, text, from, [&](char32_t c) {
      return !(c <= kLatin1Ceiling ? writer.special_bytes[c] : is_special(vm, dialect, c));
    });
  };
  size_t first = next_special(0);
  for (size_t at = first; at < text.length && !quoted; at = next_special(at + 1))
    quoted = !is_escaped(dialect, text[at]);

  if (quoted) out.add(dialect.quote);
  size_t copied = 0;
  for (size_t at = first; at < text.length; at = next_special(at + 1)) {
    out.add_chars(text.slice(std::exchange(copied, at), at));
    if (is_escaped(dialect, text[at])) {
      if (dialect.escape == Dialect::kAbsent)
        return raise(vm, error_type, "need to escape, but no escapechar set");
      out.add(dialect.escape);
    } else if (text[at] == dialect.quote) {
      out.add(dialect.quote);
    }
  }
  out.add_chars(text.from(copied));
  if (quoted) out.add(dialect.quote);
  return {};
}

bool is_number(Value value) {
  const Type& type = type_of(value);
  return has_index(value) || type.special(Special::Int) || type.special(Special::Float) ||
         is<Complex>(value);
}

Result<Value> write_row(Vm& vm, Writer& self, Value row) {
  const Dialect& dialect = *self.dialect;
  if (!is_iterable(row)) return raise(vm, error_type, "iterable expected, not {}", type_of(row));
  Iteration fields = TRY(iterate(vm, row));
  StrBuilder out(vm);
  size_t count = 0;
  while (Value field = TRY(fields.next(vm))) {
    if (count++ != 0) out.add(dialect.delimiter);
    bool quoted = dialect.quoting == Quoting::All ||
                  (dialect.quoting == Quoting::NonNumeric && !is_number(field));
    Str* text = field.is_none() ? &empty_str : try_as<Str>(field);
    TRY(add_field(out, self, text != nullptr ? *text : *TRY(str(vm, field)), quoted));
  }
  if (count != 0 && out.length() == 0) {
    if (dialect.quoting == Quoting::None)
      return raise(vm, error_type, "single empty field record must be quoted");
    out.add_repeated(dialect.quote, 2);
  }
  out.add(dialect.terminator);
  return call(vm, self.write, {out.finish()});
}

Status write_rows(Vm& vm, Writer& self, Value rows) {
  Iteration each = TRY(iterate(vm, rows));
  while (Value row = TRY(each.next(vm))) TRY(write_row(vm, self, row));
  return {};
}

Result<Writer*> make_writer(Vm& vm, Args args) {
  auto* self = make<Writer>(vm);
  self->dialect = TRY(Dialect::after_first(vm, "writer", args));
  self->write = TRY(find_attribute(vm, args[0], "write"_s));
  if (!self->write || !is_callable(self->write))
    return raise(vm, exc::TypeError, "argument 1 must have a \"write\" method");
  for (char32_t c = 0; c <= kLatin1Ceiling; ++c)
    self->special_bytes[c] = is_special(vm, *self->dialect, c);
  return self;
}

constexpr Member kMembers[] = {
    method<write_row>("writerow"),
    method<write_rows>("writerows"),
    field<&Writer::dialect>("dialect"),
};

Type Writer::klass{{
    .name = "_csv.writer",
    .layout = layout_of<Writer>(),
    .members = kMembers,
    .doc = "Writes records to a file as CSV.",
}};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, "Writer", Writer::klass);
  return {};
}

constexpr Member kFunctions[] = {function<make_writer>("writer")};
const NativeModule kModule{"_csv", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py::csv
