// "Did you mean": the nearest name by edit distance, with CPython's costs and cut-offs.
#include "interp/modules/tracebacks/rendering.h"
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/module.h"
#include "interp/objects/text/unicode.h"
#include "interp/vm/introspection.h"

namespace stockade::py {
namespace {

constexpr size_t kMostCandidates = 750;
constexpr size_t kLongestCompared = 40;
constexpr size_t kEditCost = 2;
constexpr size_t kCaseCost = 1;

size_t distance(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  while (!a.empty() && !b.empty() && a.back() == b.back()) {
    a.remove_suffix(1);
    b.remove_suffix(1);
  }
  if (a.empty() || b.empty()) return (a.size() + b.size()) * kEditCost;
  if (a.size() > kLongestCompared || b.size() > kLongestCompared) return SIZE_MAX;
  size_t row[kLongestCompared + 1];
  for (size_t i = 0; i <= a.size(); ++i) row[i] = i * kEditCost;
  for (unsigned char theirs : b) {
    size_t diagonal = std::exchange(row[0], row[0] + kEditCost);
    for (size_t i = 1; i <= a.size(); ++i) {
      auto ours = static_cast<unsigned char>(a[i - 1]);
      size_t replaced =
          diagonal + (ours == theirs                                               ? 0
                      : unicode::ascii_lower(ours) == unicode::ascii_lower(theirs) ? kCaseCost
                                                                                   : kEditCost);
      size_t moved = (row[i] < row[i - 1] ? row[i] : row[i - 1]) + kEditCost;
      diagonal = std::exchange(row[i], replaced < moved ? replaced : moved);
    }
  }
  return row[a.size()];
}

Result<Str*> nearest(Vm& vm, Str& name, Value names) {
  Tuple* candidates = TRY(to_tuple(vm, names));
  if (candidates->size() >= kMostCandidates) return nullptr;
  std::string_view wanted = name.printable_utf8(vm);
  Str* best = nullptr;
  size_t least = SIZE_MAX;
  for (Value item : candidates->items()) {
    vm.poll();
    auto* candidate = try_as<Str>(item);
    if (candidate == nullptr || candidate->equals(name)) continue;
    std::string_view text = candidate->printable_utf8(vm);
    size_t cost = distance(wanted, text);
    // No more than a third of the characters may differ.
    if (cost < least && cost <= (wanted.size() + text.size() + 3) * kEditCost / 6) {
      best = candidate;
      least = cost;
    }
  }
  return best;
}

}  // namespace

Result<Str*> suggest_name(Vm& vm, Exception& exception) {
  if (auto* error = try_exact<AttributeErrorObject>(exception)) {
    if (!error->name || !is_exact<Str>(error->name) || !error->object) return nullptr;
    Str& name = *as<Str>(error->name);
    return nearest(vm, name,
                   TRY(call(vm, TRY(import_from(vm, "builtins"_s, "dir"_s)),
                            {error->object.value_or(kNone)})));
  }
  auto* error = try_exact<NameErrorObject>(exception);
  if (error == nullptr || !error->name || !is_exact<Str>(error->name) ||
      error->traceback == nullptr)
    return nullptr;
  Str& name = *as<Str>(error->name);
  Traceback* last = error->traceback;
  while (last->next != nullptr) last = last->next;
  if (!is_visible(*last->frame)) return nullptr;
  for (Value names : {TRY(get_attribute(vm, code_of_frame(*last->frame), "co_varnames"_s)),
                      Value(globals_of_frame(*last->frame)),
                      TRY(get_attribute(vm, last->frame, "f_builtins"_s))}) {
    if (Str* found = TRY(nearest(vm, name, names))) return found;
  }
  return nullptr;
}

}  // namespace stockade::py
