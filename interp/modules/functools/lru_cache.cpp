// The wrapper that functools.lru_cache makes. Its Dict holds the least recently used result first.
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/support.h"

namespace stockade::py {
namespace {

struct LruCache : Object {
  static Type klass;
  static constexpr size_t kUnbounded = SIZE_MAX;

  Value function;
  Value info_type;
  Value separator;  // in keys, it comes before the names of keywords
  Dict* results;
  size_t bound;
  bool typed;
  size_t hits;
  size_t misses;
  Dict* dict;
};

Result<LruCache*> cache_new(Vm& vm, Type&, Value function, Value max_size, bool typed,
                            Value info_type) {
  if (!is_callable(function))
    return raise(vm, exc::TypeError, "the first argument must be callable");
  size_t bound = LruCache::kUnbounded;
  if (!max_size.is_none()) {
    if (!has_index(max_size)) return raise(vm, exc::TypeError, "maxsize should be integer or None");
    int64_t size = TRY(to_index(vm, max_size, &exc::OverflowError));
    bound = size < 0 ? 0 : static_cast<size_t>(size);
  }
  auto* self = make<LruCache>(vm);
  self->function = function;
  self->info_type = info_type;
  self->separator = make<Instance>(vm, object_type);
  self->results = make<Dict>(vm);
  self->bound = bound;
  self->typed = typed;
  return self;
}

Value key_for(Vm& vm, const LruCache& cache, const Args& args) {
  if (!cache.typed && args.keywords == nullptr) {
    if (args.count == 1 && (is_exact_int(args[0]) || is_exact<Str>(args[0]))) return args[0];
    return Tuple::of(vm, args.positional());
  }
  Vector<Value> parts;
  parts.append(vm, args.all());
  if (args.keywords != nullptr) {
    parts.push(vm, cache.separator);
    parts.append(vm, args.keywords->items());
  }
  for (size_t i = 0; cache.typed && i < args.all().size(); ++i) {
    vm.poll_at(i);
    parts.push(vm, type_of(args.all()[i]));
  }
  return Tuple::of(vm, parts.view());
}

Result<Value> cache_call(Vm& vm, LruCache& self, Args args) {
  if (self.bound == 0) {
    ++self.misses;
    return call_with(vm, self.function, args);
  }
  Dict& results = *self.results;
  Value key = key_for(vm, self, args);
  int64_t hash = TRY(hash_key(vm, key));
  if (DictEntry* entry = TRY(results.find(vm, key, hash))) {
    Value result = entry->value;
    if (self.bound != LruCache::kUnbounded) results.move_to_back(vm, *entry);
    ++self.hits;
    return result;
  }
  ++self.misses;
  Value result = TRY(call_with(vm, self.function, args));
  if (TRY(results.find(vm, key, hash)) != nullptr) return result;  // the call added it
  if (results.size() >= self.bound) results.erase(vm, results.entries[results.first]);
  results.append(vm, key, hash, result);
  return result;
}

Value cache_get(Vm& vm, LruCache& self, Value instance, Optional<Value>) {
  return instance.is_none() ? Value(self) : BoundMethod::of(vm, self, instance);
}

Result<Value> cache_info(Vm& vm, LruCache& self) {
  auto number = [&](size_t count) { return make_int(vm, static_cast<int64_t>(count)); };
  Value max_size = self.bound == LruCache::kUnbounded ? kNone : number(self.bound);
  return call(vm, self.info_type,
              {number(self.hits), number(self.misses), max_size, number(self.results->size())});
}

void cache_clear(Vm& vm, LruCache& self) {
  self.results->clear(vm);
  self.hits = self.misses = 0;
}

// Like a function, it pickles by name and is its own copy.
Result<Value> cache_reduce(Vm& vm, LruCache& self) {
  return get_attribute(vm, self, "__qualname__"_s);
}
Value cache_copy(Vm&, LruCache& self, Values) { return self; }

constexpr Member kMembers[] = {
    constructor<cache_new>("user_function, maxsize, typed, cache_info_type"),
    kDictMember,
    method<cache_call>("__call__"),
    method<cache_get>("__get__"),
    method<cache_reduce>("__reduce__"),
    method<cache_copy>("__copy__"),
    method<cache_copy>("__deepcopy__"),
    method<cache_info>("cache_info"),
    method<cache_clear>("cache_clear"),
};

Type LruCache::klass{{
    .name = "functools._lru_cache_wrapper",
    .layout = layout_of<LruCache>(),
    .flags = kWeakReferable,
    .members = kMembers,
    .doc = "A function that remembers its most recent results.",
}};

const NativeModule kModule{"_functools", {}, add_types<LruCache::klass>};

}  // namespace
}  // namespace stockade::py
