#include "interp/objects/exceptions/groups.h"

#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/function.h"

namespace stockade::py {
namespace {

using Group = ExceptionGroupObject;

bool is_sequence(Value value) {
  return !is<Dict>(value) && type_of(value).special(Special::GetItem);
}

Result<Value> group_new(Vm& vm, Type& cls, Args args) {
  if (args.count != 2) {
    return raise(vm, exc::TypeError,
                 "BaseExceptionGroup.__new__() takes exactly 2 arguments ({} given)", args.count);
  }
  if (!is<Str>(args[0])) {
    return raise(vm, exc::TypeError, "BaseExceptionGroup.__new__() argument 1 must be str, not {}",
                 args[0].is_none() ? MessagePart("None") : MessagePart(type_of(args[0])));
  }
  if (!is_sequence(args[1]))
    return raise(vm, exc::TypeError, "second argument (exceptions) must be a sequence");
  Tuple* members = TRY(to_tuple(vm, args[1]));
  if (members->size() == 0)
    return raise(vm, exc::ValueError, "second argument (exceptions) must be a non-empty sequence");

  bool all_ordinary = true;
  for (size_t i = 0; i < members->size(); ++i) {
    vm.poll_at(i);
    if (!is<Exception>(members->at(i))) {
      return raise(vm, exc::ValueError,
                   "Item {} of second argument (exceptions) is not an exception", i);
    }
    all_ordinary = all_ordinary && type_of(members->at(i)).is_subtype_of(exc::Exception);
  }
  if (!all_ordinary && &cls == &exc::ExceptionGroup)
    return raise(vm, exc::TypeError, "Cannot nest BaseExceptions in an ExceptionGroup");
  if (!all_ordinary && cls.is_subtype_of(exc::Exception))
    return raise(vm, exc::TypeError, "Cannot nest BaseExceptions in '{}'", cls);

  Type& type = all_ordinary && &cls == &exc::BaseExceptionGroup ? exc::ExceptionGroup : cls;
  auto* self = as<Group>(exception_new(vm, type, args));
  self->text = as<Str>(args[0]);
  self->members = members;
  return self;
}

Str* group_str(Vm& vm, Group& self) {
  size_t size = self.members->size();
  return message(vm, "{} ({} sub-exception{})", self.text, size, size > 1 ? "s" : "");
}

Result<Value> group_derive(Vm& vm, Group& self, Value members) {
  return call(vm, exc::BaseExceptionGroup, {self.text, members});
}

// A group like `original` that has only `members`; None if there are none.
Result<Value> subset(Vm& vm, Group& original, List& members) {
  if (members.size() == 0) return kNone;
  auto* group = try_as<Group>(TRY(call_method(vm, original, "derive"_s, {members})));
  if (group == nullptr)
    return raise(vm, exc::TypeError, "derive must return an instance of BaseExceptionGroup");
  if (original.traceback != nullptr) group->traceback = original.traceback;
  group->context = original.context;
  group->cause = original.cause;
  group->flags |= Exception::kSuppressContext;
  if (Value notes = TRY(find_attribute(vm, original, "__notes__"_s)); notes && is_sequence(notes))
    TRY(set_attribute(vm, group, "__notes__"_s, TRY(to_list(vm, notes))));
  return group;
}

// The classes in an `except` clause: one, or a tuple's.
Values listed(const Value& classes) {
  return is<Tuple>(classes) ? Values(as<Tuple>(classes)->items()) : Values(&classes, 1);
}

bool are_exception_classes(Vm& vm, Value classes) {
  for (Value item : listed(classes)) {
    vm.poll();
    if (!is<Type>(item) || !as<Type>(item)->is_subtype_of(exc::BaseException)) return false;
  }
  return true;
}

struct Matcher {
  enum class By : uint8_t { Class, Predicate, Identity };
  By by;
  Value criterion;  // classes, a callable, or a Set of ids

  Result<bool> matches(Vm& vm, Value exception) const {
    if (by == By::Predicate) return is_true(vm, TRY(call(vm, criterion, {exception})));
    if (by == By::Identity) return as<Set>(criterion)->contains(vm, identity(vm, exception));
    for (Value item : listed(criterion)) {
      vm.poll();
      if (type_of(exception).is_subtype_of(*as<Type>(item))) return true;
    }
    return false;
  }
};

Result<Matcher> matcher_for(Vm& vm, Value condition) {
  if (is<Function>(condition)) return Matcher{Matcher::By::Predicate, condition};
  if (are_exception_classes(vm, condition)) return Matcher{Matcher::By::Class, condition};
  return raise(vm, exc::TypeError,
               "expected a function, exception type or tuple of exception types");
}

Result<GroupParts> split(Vm& vm, Value exception, Matcher matcher, bool wants_rest) {
  ENTER_RECURSION(vm, " in exceptiongroup_split_recursive");
  if (TRY(matcher.matches(vm, exception))) return GroupParts{exception, kNone};
  auto* group = try_as<Group>(exception);
  if (group == nullptr) return GroupParts{kNone, wants_rest ? exception : kNone};
  auto* matched = make<List>(vm);
  auto* rest = make<List>(vm);
  for (Value member : group->members->items()) {
    GroupParts parts = TRY(split(vm, member, matcher, wants_rest));
    if (!parts.match.is_none()) matched->append(vm, parts.match);
    if (!parts.rest.is_none()) rest->append(vm, parts.rest);
  }
  return GroupParts{TRY(subset(vm, *group, *matched)), TRY(subset(vm, *group, *rest))};
}

Result<Tuple*> group_split(Vm& vm, Group& self, Value condition) {
  GroupParts parts = TRY(split(vm, self, TRY(matcher_for(vm, condition)), true));
  return Tuple::of(vm, {parts.match, parts.rest});
}

Result<Value> group_subgroup(Vm& vm, Group& self, Value condition) {
  return TRY(split(vm, self, TRY(matcher_for(vm, condition)), false)).match;
}

Status collect_leaves(Vm& vm, Value exception, Set& ids) {
  ENTER_RECURSION(vm, " in collect_exception_group_leaves");
  auto* group = try_as<Group>(exception);
  if (group == nullptr) return ids.add(vm, identity(vm, exception));
  for (Value member : group->members->items()) TRY(collect_leaves(vm, member, ids));
  return {};
}

// A bare `raise` leaves these as split() copied them.
bool is_reraised_part(const Exception& part, const Exception& whole) {
  return part.traceback == whole.traceback && part.cause == whole.cause &&
         part.context == whole.context;
}

void add_exception_as_base(Vm& vm, Type& type) {
  type.bases = Tuple::of(vm, {exc::BaseExceptionGroup, exc::Exception});
  type.mro = Tuple::of(
      vm, {type, exc::BaseExceptionGroup, exc::Exception, exc::BaseException, object_type});
}

constexpr Member kMembers[] = {
    constructor<group_new>(),
    method<group_str>("__str__"),
    method<group_derive>("derive"),
    method<group_split>("split"),
    method<group_subgroup>("subgroup"),
    field<&Group::text>("message"),
    field<&Group::members>("exceptions"),
};

}  // namespace

Type exc::BaseExceptionGroup{{
    .name = "BaseExceptionGroup",
    .layout = layout_of<Group>(),
    .base = &exc::BaseException,
    .flags = kSubclassable | kGeneric,
    .members = kMembers,
    .doc = "Several unrelated exceptions, raised together.",
}};

Type exc::ExceptionGroup{{
    .name = "ExceptionGroup",
    .base = &exc::BaseExceptionGroup,
    .flags = kSubclassable | kWeakReferable,
    .doc = "A group whose members all derive from Exception.",
    .complete = add_exception_as_base,
}};

Result<GroupParts> split_for_except_star(Vm& vm, Value caught, Value classes) {
  if (!are_exception_classes(vm, classes)) {
    return raise(vm, exc::TypeError,
                 "catching classes that do not inherit from BaseException is not allowed");
  }
  for (Value item : listed(classes)) {
    vm.poll();
    if (as<Type>(item)->is_subtype_of(exc::BaseExceptionGroup)) {
      return raise(vm, exc::TypeError,
                   "catching ExceptionGroups with except* is not allowed. Use except instead.");
    }
  }
  if (caught.is_none()) return GroupParts{kNone, kNone};
  if (TRY(Matcher{Matcher::By::Class, classes}.matches(vm, caught))) {
    if (is<Group>(caught)) return GroupParts{caught, kNone};
    return GroupParts{TRY(call(vm, exc::BaseExceptionGroup, {empty_str, Tuple::of(vm, {caught})})),
                      kNone};
  }
  if (!is<Group>(caught)) return GroupParts{kNone, caught};

  auto* pair = try_exact<Tuple>(TRY(call_method(vm, caught, "split"_s, {classes})));
  auto is_part = [](Value part) { return part.is_none() || is<Exception>(part); };
  if (pair == nullptr || pair->size() != 2 || !is_part(pair->at(0)) || !is_part(pair->at(1))) {
    return raise(vm, exc::TypeError, "{}.split must return a pair of exceptions or Nones",
                 type_of(caught));
  }
  return GroupParts{pair->at(0), pair->at(0).is_none() ? caught : pair->at(1)};
}

Result<Value> merge_after_except_star(Vm& vm, Value caught, List& raised) {
  auto* fresh = make<List>(vm);
  auto* kept = make<Set>(vm);
  for (size_t i = 0; i < raised.size(); ++i) {
    auto* exception = try_as<Exception>(raised.items[i]);
    if (exception == nullptr) continue;
    if (!is<Group>(caught)) return exception;  // only one clause can have run
    if (is_reraised_part(*exception, *as<Exception>(caught))) {
      TRY(collect_leaves(vm, exception, *kept));
    } else {
      fresh->append(vm, exception);
    }
  }
  Value reraised = TRY(split(vm, caught, {Matcher::By::Identity, kept}, false)).match;
  if (fresh->size() == 0) return reraised;
  if (!reraised.is_none()) fresh->append(vm, reraised);
  return call(vm, exc::BaseExceptionGroup, {empty_str, fresh});
}

}  // namespace stockade::py
