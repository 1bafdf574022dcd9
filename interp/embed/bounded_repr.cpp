// The beginning of a repr. Builtin containers and strings stop early; other objects make all of
// theirs, within the jail's limits.
#include "interp/embed/values.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

constexpr size_t kLongest = 10'000;  // characters

class BoundedRepr {
 public:
  explicit BoundedRepr(Vm& vm) : vm_(vm), out_(vm) {}

  void add(Value value) {
    vm_.poll();
    if (is_full()) return;
    if (vm_.native_stack_is_low()) return out_.add("...");
    size_t position = 0;
    if (auto* list = try_exact<List>(value)) {
      add_items(*list, "[", "]",
                [&] { return position < list->size() ? list->items[position++] : Value(); });
    } else if (auto* tuple = try_exact<Tuple>(value)) {
      add_items(*tuple, "(", tuple->size() == 1 ? ",)" : ")",
                [&] { return position < tuple->size() ? tuple->at(position++) : Value(); });
    } else if (auto* set = try_exact<Set>(value); set != nullptr && set->size() != 0) {
      add_items(*set, "{", "}", [&] { return set->next(position); });
    } else if (auto* dict = try_exact<Dict>(value)) {
      add_entries(*dict);
    } else {
      add_whole(shortened(value));
    }
  }

  Str* finish() {
    Str* text = out_.finish();
    return text->length() <= kLongest
               ? text
               : message(vm_, "{}...", text->substring(vm_, 0, kLongest - 3));
  }

 private:
  bool is_full() const { return out_.length() > kLongest; }

  template <class Next>
  void add_items(const Object& container, std::string_view open, std::string_view close,
                 Next next) {
    ReprScope scope(vm_, container);
    out_.add(open);
    if (scope.is_cycle()) {
      out_.add("...");
      return out_.add(close.substr(close.size() - 1));
    }
    for (std::string_view separator; Value item = is_full() ? Value() : next(); separator = ", ") {
      out_.add(separator);
      add(item);
    }
    out_.add(close);
  }

  void add_entries(Dict& dict) {
    ReprScope scope(vm_, dict);
    if (scope.is_cycle()) return out_.add("{...}");
    out_.add("{");
    std::string_view separator;
    for (size_t at = 0; const DictEntry* found = is_full() ? nullptr : dict.next(at);
         separator = ", ") {
      DictEntry entry = *found;
      out_.add(separator);
      add(entry.key);
      out_.add(": ");
      add(entry.value);
    }
    out_.add("}");
  }

  Value shortened(Value value) {
    if (auto* text = try_exact<Str>(value); text != nullptr && text->length() > kLongest) {
      return text->substring(vm_, 0, kLongest);
    }
    if (auto* bytes = try_exact<Bytes>(value); bytes != nullptr && bytes->size() > kLongest) {
      return Bytes::of(vm_, bytes->text().substr(0, kLongest));
    }
    return value;
  }

  void add_whole(Value value) {
    Result<Str*> text = repr(vm_, value);
    Str* shown = text.failed() ? message(vm_, "<{} whose repr raised {}>", type_of(value),
                                         take_raised(vm_)->type())
                               : text.take();
    out_.add(shown, 0, shown->length() <= kLongest ? shown->length() : kLongest + 1);
  }

  Vm& vm_;
  StrBuilder out_;
};

}  // namespace

Str* bounded_repr(Vm& vm, Value value) {
  BoundedRepr text(vm);
  text.add(value);
  return text.finish();
}

}  // namespace stockade::py
