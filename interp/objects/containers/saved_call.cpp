#include "interp/objects/containers/saved_call.h"

#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/sequence.h"

namespace stockade::py {

SavedCall SavedCall::of(Vm& vm, const Args& args) {
  return {Tuple::of(vm, args.positional()),
          args.keywords != nullptr ? args.keyword_dict(vm) : nullptr};
}

Result<Str*> SavedCall::text(Vm& vm) const {
  StrBuilder text(vm);
  TRY(add_reprs(vm, text, *positional));
  if (keywords == nullptr) return text.finish();
  Dict* named = keywords->copy(vm);
  for (size_t at = 0; const DictEntry* entry = named->next(at); vm.poll()) {
    if (text.length() != 0) text.add(", ");
    text.add(TRY(str(vm, entry->key)));
    text.add('=');
    text.add(TRY(repr(vm, entry->value)));
  }
  return text.finish();
}

}  // namespace stockade::py
