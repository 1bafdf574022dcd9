// The `_ast` module, made from the reflection tables.
#include "interp/modules/ast/classes.h"

#include "interp/modules/ast/flags.h"
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

using ast::FieldInfo;
using ast::FieldType;
using ast::NodeInfo;

NodeObject* node_new(Vm& vm, Type& type, Args) { return make<NodeObject>(vm, type); }

Status node_init(Vm& vm, NodeObject& self, Args args) {
  Value declared = TRY(find_attribute(vm, self.type(), "_fields"_s));
  Tuple* fields = declared ? TRY(to_tuple(vm, declared)) : &empty_tuple;
  if (args.count > fields->size()) {
    return raise(vm, exc::TypeError, "{} constructor takes at most {} positional argument{}",
                 self.type().name, fields->size(), fields->size() == 1 ? "" : "s");
  }
  for (size_t i = 0; i < args.count; ++i) {
    vm.poll();
    TRY(set_attribute(vm, self, TRY(attribute_name(vm, fields->at(i))), args[i]));
  }
  for (size_t i = 0; i < args.keyword_count(); ++i) {
    Str* keyword = as<Str>(args.keywords->at(i));
    for (Value given : fields->items().first(args.count)) {
      vm.poll();
      if (!as<Str>(given)->equals(*keyword)) continue;
      return raise(vm, exc::TypeError, "{} got multiple values for argument '{}'", self.type(),
                   keyword);
    }
    vm.poll();
    TRY(set_attribute(vm, self, keyword, args.keyword_values()[i]));
  }
  return {};
}

Tuple* node_reduce(Vm& vm, NodeObject& self) {
  return Tuple::of(vm, {self.type(), empty_tuple, instance_dict(vm, self)});
}

void add_empty_lists(Vm& vm, Type& type) {
  for (Str* name : {"_fields"_s, "_attributes"_s, "__match_args__"_s}) {
    type.set(vm, name, empty_tuple);
  }
}

constexpr Member kMembers[] = {
    constructor<node_new>(),
    method<node_init>("__init__"),
    method<node_reduce>("__reduce__"),
    kDictMember,
};

// As the grammar spells it: "BinOp(expr left, operator op, expr right)".
void add_signature(StrBuilder& text, const NodeInfo& info) {
  text.add(info.name);
  for (const FieldInfo& field : info.fields) {
    text.add(&field == info.fields.begin() ? "(" : ", ");
    text.add(name_of(field.type));
    text.add(field.is_list() ? "* " : field.count == FieldInfo::Count::Optional ? "? " : " ");
    text.add(field.name);
  }
  if (!info.fields.empty()) text.add(")");
}

Str* describe_type(Vm& vm, FieldType type) {
  StrBuilder text(vm);
  const std::string_view name = name_of(type);
  text.add(name);
  size_t choices = 0;
  for (std::string_view member : members_of(type)) {
    text.add(choices++ == 0 ? " = " : " | ");
    text.add(member);
  }
  for (const NodeInfo& info : ast::all_nodes()) {
    if (info.type != type) continue;
    if (choices++ != 0) {
      text.add("\n");
      for (size_t i = 0; i < name.size(); ++i) text.add(" ");
    }
    text.add(choices == 1 ? " = " : " | ");
    add_signature(text, info);
  }
  return text.finish();
}

class ClassMaker {
 public:
  explicit ClassMaker(Vm& vm) : vm_(vm) {}

  Result<NodeClasses> make_all() {
    constexpr auto kTypeCount = static_cast<size_t>(FieldType::Identifier);
    made_ = {.of_kind = allocate_array<Type*>(vm_, ast::all_nodes().size()),
             .fields = allocate_array<Span<Str*>>(vm_, ast::all_nodes().size()),
             .members = allocate_array<Span<Type*>>(vm_, kTypeCount),
             .shared = allocate_array<Span<Value>>(vm_, kTypeCount),
             .by_name = make<Dict>(vm_)};
    for (size_t i = 0; i < kTypeCount; ++i) {
      const auto type = static_cast<FieldType>(i);
      TRY(is_node(type) ? make_nodes(type) : make_enumeration(type));
    }
    return made_;
  }

 private:
  Result<Type*> make_class(std::string_view name, Type& base, Tuple* fields, Str* doc) {
    auto* body = make<Dict>(vm_);
    body->set_name(vm_, "_fields"_s, fields);
    body->set_name(vm_, "__match_args__"_s, fields);
    body->set_name(vm_, "__module__"_s, "ast"_s);
    body->set_name(vm_, "__doc__"_s, doc);
    Str* key = intern(vm_, name);
    Value type = TRY(call(vm_, Type::klass, {key, Tuple::of(vm_, {base}), body}));
    made_.by_name->set_name(vm_, key, type);
    return as<Type>(type);
  }

  void add_attributes(Type& target, FieldType type) {
    Tuple* names = Tuple::blank(vm_, has_position(type) ? Span(kPositionFields).size() : 0);
    for (size_t i = 0; i < names->size(); ++i) {
      names->at(i) = position_name(i);
      if (i >= 2 && type != FieldType::Pattern) target.set(vm_, position_name(i), kNone);
    }
    target.set(vm_, "_attributes"_s, names);
  }

  Result<Type*> make_base(FieldType type) {
    Type* base =
        TRY(make_class(name_of(type), NodeObject::klass, &empty_tuple, describe_type(vm_, type)));
    add_attributes(*base, type);
    return base;
  }

  Status make_nodes(FieldType type) {
    Type* base = is_abstract(type) ? TRY(make_base(type)) : &NodeObject::klass;
    for (size_t kind = 0; kind < ast::all_nodes().size(); ++kind) {
      const NodeInfo& info = ast::all_nodes()[kind];
      if (info.type != type) continue;
      Span<Str*> names = made_.fields[kind] = allocate_array<Str*>(vm_, info.fields.size());
      Tuple* fields = Tuple::blank(vm_, names.size());
      for (size_t i = 0; i < names.size(); ++i) {
        fields->at(i) = names[i] = intern(vm_, info.fields[i].name);
      }
      StrBuilder doc(vm_);
      add_signature(doc, info);
      Type* made = made_.of_kind[kind] = TRY(make_class(info.name, *base, fields, doc.finish()));
      if (!is_abstract(type)) add_attributes(*made, type);
      for (size_t i = 0; i < names.size(); ++i) {
        if (info.fields[i].count == FieldInfo::Count::Optional) made->set(vm_, names[i], kNone);
      }
    }
    return {};
  }

  Status make_enumeration(FieldType type) {
    Type* base = TRY(make_base(type));
    Span<const std::string_view> names = members_of(type);
    const auto index = static_cast<size_t>(type);
    Span<Type*> members = made_.members[index] = allocate_array<Type*>(vm_, names.size());
    made_.shared[index] = allocate_array<Value>(vm_, names.size());
    for (size_t i = 0; i < names.size(); ++i) {
      members[i] = TRY(make_class(names[i], *base, &empty_tuple, intern(vm_, names[i])));
      made_.shared[index][i] = make<NodeObject>(vm_, *members[i]);
    }
    return {};
  }

  Vm& vm_;
  NodeClasses made_{};
};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, NodeObject::klass);
  module.add(vm, "PyCF_ALLOW_TOP_LEVEL_AWAIT", Value::small(kAllowTopLevelAwait));
  module.add(vm, "PyCF_ONLY_AST", Value::small(kOnlyTree));
  module.add(vm, "PyCF_TYPE_COMMENTS", Value::small(kTypeComments));
  return module.dict->merge(vm, TRY(NodeClasses::of(vm))->by_name);
}

const NativeModule kModule("_ast", {}, initialize);

}  // namespace

Type NodeObject::klass{{
    .name = "ast.AST",
    .layout = layout_of<NodeObject>(),
    .flags = kSubclassable,
    .members = kMembers,
    .complete = add_empty_lists,
}};

Result<NodeClasses*> NodeClasses::of(Vm& vm) {
  auto& classes = vm.state<NodeClasses>();
  if (classes.by_name == nullptr) classes = TRY(ClassMaker(vm).make_all());
  return &classes;
}

Str* position_name(size_t index) {
  Str* names[] = {"lineno"_s, "col_offset"_s, "end_lineno"_s, "end_col_offset"_s};
  return Span(names)[index];
}

}  // namespace stockade::py
