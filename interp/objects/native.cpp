// Matching a call's arguments to a native function, and wording what does not match.
#include "interp/objects/native_objects.h"
#include "interp/objects/resolution.h"

namespace stockade::py {
namespace {

using Role = Member::Role;

constexpr size_t kMostParameters = 32;

// Member::parameters, taken apart. Positions count self or cls.
struct Signature {
  std::string_view names[kMostParameters];
  size_t first_keyword = 0;  // that may be given by name
  size_t count = 0;
};

size_t receivers(const Args& args) { return args.callee->member->role == Role::Function ? 0 : 1; }

void parse_signature(const Args& args, Signature& signature) {
  signature.first_keyword = signature.count = receivers(args);
  for (const char* at = args.callee->member->parameters; *at != '\0';) {
    const char* start = at;
    while (*at != '\0' && *at != ',') ++at;
    if (*start == '/') {
      signature.first_keyword = signature.count;
    } else if (*start != '*') {
      Span(signature.names)[signature.count++] = {start, at};
    }
    while (*at == ',' || *at == ' ') ++at;
  }
}

bool is_initializer(const Native& native) {
  return native.declarer != nullptr && (native.name == "__new__"_s || native.name == "__init__"_s);
}

// A constructor goes by the name of its class.
Str* short_name(const Args& args) {
  return is_initializer(*args.callee) ? args.callee->declarer->name : args.callee->name;
}

Str* long_name(Vm& vm, const Args& args) {
  const Native& native = *args.callee;
  if (is_initializer(native)) return native.declarer->name;
  if (native.module && native.module != "builtins"_s) {
    return message(vm, "{}.{}", as<Str>(native.module), native.name);
  }
  return qualified_name_of(vm, native);
}

const char* plural(size_t count) { return count == 1 ? "" : "s"; }

Raised raise_no_receiver(Vm& vm, const Args& args) {
  const Native& native = *args.callee;
  if (&native.type() == &Native::method_klass || native.declarer == nullptr) {
    return raise(vm, exc::TypeError, "unbound method {}() needs an argument", long_name(vm, args));
  }
  return raise(vm, exc::TypeError, "descriptor '{}' of '{}' object needs an argument", native.name,
               native.declarer);
}

// SIZE_MAX if no parameter has that name.
[[gnu::noinline]] size_t search_signature(const Args& args, const Str& keyword) {
  Signature signature;
  parse_signature(args, signature);
  for (size_t at = signature.first_keyword; at < signature.count; ++at) {
    if (keyword.equals(signature.names[at])) return at;
  }
  return SIZE_MAX;
}

// The positions that keywords were lately found at.
struct KeywordPositions {
  struct Entry {
    const Member* member;
    const Str* keyword;  // interned
    size_t position;
  };
  Entry entries[32];
};

size_t position_of(Vm& vm, const Args& args, const Str& keyword) {
  if (!keyword.is_interned()) return search_signature(args, keyword);
  const Member* member = args.callee->member;
  Span<KeywordPositions::Entry> entries(vm.state<KeywordPositions>().entries);
  size_t hash = reinterpret_cast<uintptr_t>(member) / sizeof(Member) + keyword.cached_hash;
  KeywordPositions::Entry& entry = entries[hash % entries.size()];
  if (entry.member == member && entry.keyword == &keyword) return entry.position;
  size_t position = search_signature(args, keyword);
  if (position != SIZE_MAX) entry = {member, &keyword, position};
  return position;
}

Status place_keywords(Vm& vm, const Args& args, Span<Value> slots) {
  for (size_t given = 0; given < args.keyword_count(); ++given) {
    Str* keyword = as<Str>(args.keywords->at(given));
    size_t at = position_of(vm, args, *keyword);
    if (at >= slots.size()) {
      return raise(vm, exc::TypeError, "'{}' is an invalid keyword argument for {}()", keyword,
                   short_name(args));
    }
    if (slots[at]) {
      return raise(vm, exc::TypeError, "argument for {}() given by name ('{}') and position ({})",
                   short_name(args), keyword, at + 1 - receivers(args));
    }
    slots[at] = args.keyword_values()[given];
  }
  return {};
}

}  // namespace

Raised raise_wrong_count(Vm& vm, const Args& args, size_t least, size_t most) {
  size_t skipped = receivers(args);
  if (args.count < skipped) return raise_no_receiver(vm, args);
  size_t given = args.count - skipped;
  bool exact = least == most;
  size_t expected = (args.count < least ? least : most) - skipped;
  const Native& native = *args.callee;
  if (!is_initializer(native) && exact) {
    if (special_index(native.name) < kSpecialCount) {
      return raise(vm, exc::TypeError, "expected {} argument{}, got {}", expected, plural(expected),
                   given);
    }
    if (expected <= 1) {
      return raise(vm, exc::TypeError, "{}() takes {} ({} given)", long_name(vm, args),
                   expected == 0 ? "no arguments" : "exactly one argument", given);
    }
  }
  const char* bound = exact ? "" : args.count < least ? "at least " : "at most ";
  return raise(vm, exc::TypeError, "{} expected {}{} argument{}, got {}", short_name(args), bound,
               expected, plural(expected), given);
}

Raised raise_no_keywords(Vm& vm, const Args& args) {
  return raise(vm, exc::TypeError, "{}() takes no keyword arguments", long_name(vm, args));
}

Status bind_native_arguments(Vm& vm, const Args& args, Span<Value> slots, uint32_t required) {
  const Member& member = *args.callee->member;
  size_t skipped = receivers(args);
  if (args.count < skipped) return raise_no_receiver(vm, args);
  size_t most = member.most_positional < slots.size() ? member.most_positional : slots.size();
  for (size_t at = 0; at < slots.size(); ++at) slots[at] = at < args.count ? args[at] : Value();

  if (member.parameters == nullptr) {
    if (args.keyword_count() != 0) return raise_no_keywords(vm, args);
    size_t least = required == 0 ? 0 : 32 - __builtin_clz(required);
    if (args.count < least || args.count > most) return raise_wrong_count(vm, args, least, most);
    return {};
  }
  if (args.count > most) {
    size_t allowed = most - skipped;
    if (allowed == 0 && most < slots.size()) {
      return raise(vm, exc::TypeError, "{}() takes no positional arguments", short_name(args));
    }
    return raise(vm, exc::TypeError, "{}() takes at most {} {}argument{} ({} given)",
                 short_name(args), allowed, most < slots.size() ? "positional " : "",
                 plural(allowed), args.count - skipped);
  }
  TRY(place_keywords(vm, args, slots));
  for (size_t at = args.count; at < slots.size(); ++at) {
    if (slots[at] || (required >> at & 1) == 0) continue;
    Signature signature;
    parse_signature(args, signature);
    if (at < signature.first_keyword) return raise_wrong_count(vm, args, at + 1, most);
    return raise(vm, exc::TypeError, "{}() missing required argument '{}' (pos {})",
                 short_name(args), Span(signature.names)[at], at + 1 - skipped);
  }
  return {};
}

Raised raise_wrong_type(Vm& vm, ArgumentSite site, const char* expected, Value got) {
  const Native& native = *site.args.callee;
  size_t skipped = receivers(site.args);
  if (site.position < skipped) {
    const char* receiver = native.declarer != nullptr ? native.declarer->native_name : expected;
    return raise(vm, exc::TypeError,
                 &native.type() == &Native::wrapper_klass
                     ? "descriptor '{}' requires a '{}' object but received a '{}'"
                     : "descriptor '{}' for '{}' objects doesn't apply to a '{}' object",
                 native.name, receiver, type_of(got));
  }
  MessagePart actual = got.is_none() ? MessagePart("None") : MessagePart(type_of(got));
  if (native.member->role == Role::Property) {
    return raise(vm, exc::TypeError, "{} must be {}, not {}", native.name, expected, actual);
  }
  if (native.member->parameters != nullptr) {
    Signature signature;
    parse_signature(site.args, signature);
    if (site.position >= signature.first_keyword && site.position < signature.count) {
      return raise(vm, exc::TypeError, "{}() argument '{}' must be {}, not {}",
                   short_name(site.args), signature.names[site.position], expected, actual);
    }
  }
  if (site.args.count == skipped + 1) {
    return raise(vm, exc::TypeError, "{}() argument must be {}, not {}", short_name(site.args),
                 expected, actual);
  }
  return raise(vm, exc::TypeError, "{}() argument {} must be {}, not {}", short_name(site.args),
               site.position + 1 - skipped, expected, actual);
}

Status check_constructible(Vm& vm, const Args& args) {
  const Type& declarer = *args.callee->declarer;
  if (args.count == 0)
    return raise(vm, exc::TypeError, "{}.__new__(): not enough arguments", declarer);
  const auto* type = try_as<Type>(args[0]);
  if (type == nullptr) {
    return raise(vm, exc::TypeError, "{}.__new__(X): X is not a type object ({})", declarer,
                 type_of(args[0]));
  }
  if (!type->is_subtype_of(declarer)) {
    return raise(vm, exc::TypeError, "{}.__new__({}): {} is not a subtype of {}", declarer, type,
                 type, declarer);
  }
  const Type* native = type;
  while (native->has(kHeapType)) native = native->base;
  auto* own = try_as<Native>(native->special(Special::New));
  if (own == nullptr || own->function != args.callee->function ||
      !type->has_layout(*declarer.layout)) {
    return raise(vm, exc::TypeError, "{}.__new__({}) is not safe, use {}.__new__()", declarer, type,
                 native);
  }
  return {};
}

Result<int64_t> to_int64_argument(Vm& vm, Value value) {
  int64_t number = 0;
  if (int_to_int64(TRY(index(vm, value)), number)) return number;
  return raise(vm, exc::OverflowError, "Python int too large to convert to C ssize_t");
}

Result<int> Convert<int>::from(Vm& vm, Value value, ArgumentSite) {
  int64_t number = TRY(to_index(vm, value, nullptr));
  if (number == static_cast<int>(number)) return static_cast<int>(number);
  return raise(vm, exc::OverflowError, "Python int too large to convert to C int");
}

}  // namespace stockade::py
