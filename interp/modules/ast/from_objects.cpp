// Python objects as a tree for the compiler. Reading a field may run any Python code, so the tree
// copies all that it needs.
#include "interp/modules/ast/classes.h"
#include "interp/modules/ast/conversion.h"
#include "interp/objects/attributes.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/native.h"
#include "interp/objects/numbers/complex.h"
#include "interp/syntax/text_buffer.h"

namespace stockade::py {
namespace {

using ast::FieldInfo;
using ast::FieldType;
using ast::Literal;
using ast::NodeInfo;

class ObjectReader {
 public:
  ObjectReader(Vm& vm, Workspace& workspace, const NodeClasses& classes)
      : vm_(vm), workspace_(workspace), classes_(classes) {}

  // None gives a null node, which the validator refuses in most lists.
  Status read(Value object, FieldType type, ast::Node*& node) {
    if (object.is_none() && is_abstract(type)) return {};
    vm_.poll();
    if (vm_.native_stack_is_low()) return raise_too_deep(type);
    SourceRange range;
    if (is_abstract(type)) TRY(read_range(object, type, range));
    const size_t kind = TRY(kind_of(object, type));
    const NodeInfo& info = ast::all_nodes()[kind];
    node = new (workspace_.allocate(info.size)) ast::Node{static_cast<ast::Kind>(kind), range};
    for (size_t i = 0; i < info.fields.size(); ++i) {
      const FieldInfo& field = info.fields[i];
      const bool optional = field.count == FieldInfo::Count::Optional;
      Value value = TRY(attribute(object, classes_.fields[kind][i], info.name, optional));
      if (!value) continue;
      TRY(with_storage_of(field.type, [&]<class T>() {
        return field.is_list() ? read_list<T>(value, field, *node)
                               : read_one<T>(value, field, *node);
      }));
    }
    return is_abstract(type) ? Status() : read_range(object, type, node->range);
  }

 private:
  Raised raise_too_deep(FieldType type) {
    std::string_view where =
        concat(workspace_, " while traversing '", name_of(type), "' node", '\0');
    return raise_recursion_error(vm_, where.begin());
  }

  Raised raise_wrong_sort(Value object, FieldType type) {
    return raise(vm_, exc::TypeError, "expected some sort of {}, but got {}", name_of(type),
                 TRY(repr(vm_, object)));
  }

  Result<size_t> kind_of(Value object, FieldType type) {
    for (size_t kind = 0; kind < ast::all_nodes().size(); ++kind) {
      if (ast::all_nodes()[kind].type != type) continue;
      if (!is_abstract(type) || type_of(object).is_subtype_of(*classes_.of_kind[kind])) return kind;
    }
    return raise_wrong_sort(object, type);
  }

  // The empty Value if it is optional, and missing or None.
  Result<Value> attribute(Value object, Str* name, std::string_view owner, bool optional) {
    Value value = TRY(find_attribute(vm_, object, name));
    if (optional) return value.is_none() ? Value() : value;
    if (value) return value;
    return raise(vm_, exc::TypeError, "required field \"{}\" missing from {}", name, owner);
  }

  Status read_range(Value object, FieldType type, SourceRange& range) {
    if (!has_position(type)) return {};
    for (size_t i = 0; i < Span(kPositionFields).size(); ++i) {
      const bool optional = i >= 2 && type != FieldType::Pattern;
      Value value = TRY(attribute(object, position_name(i), name_of(type), optional));
      ast::Integer number = 0;
      if (value) TRY(read(value, type, number));
      range.*kPositionFields[i] = value ? number : range.*kPositionFields[i - 2];
    }
    return {};
  }

  template <class T>
  Status read_one(Value value, const FieldInfo& field, ast::Node& node) {
    const bool none_is_absent = is_abstract(field.type) || std::is_same_v<T, std::string_view>;
    if (value.is_none() && none_is_absent) {
      return raise(vm_, exc::ValueError, "field '{}' is required for {}", field.name,
                   info_of(node.node_kind).name);
    }
    T item{};
    TRY(read(value, field.type, item));
    field.set(node, item);
    return {};
  }

  template <class T>
  Status read_list(Value value, const FieldInfo& field, ast::Node& node) {
    const std::string_view owner = info_of(node.node_kind).name;
    auto* list = try_as<List>(value);
    if (list == nullptr) {
      return raise(vm_, exc::TypeError, "{} field \"{}\" must be a list, not a {}", owner,
                   field.name, type_of(value).name);
    }
    Span<T> items = allocate_span<T>(workspace_, list->size());
    for (size_t i = 0; i < items.size(); ++i) {
      vm_.poll();
      TRY(read(list->items[i], field.type, items[i]));
      if (list->size() == items.size()) continue;
      return raise(vm_, exc::RuntimeError, "{} field \"{}\" changed size during iteration", owner,
                   field.name);
    }
    field.set(node, items);
    return {};
  }

  Status read(Value object, FieldType type, uint8_t& member) {
    Span<Type*> members = classes_.members[static_cast<size_t>(type)];
    for (member = 0; member < members.size(); ++member) {
      if (type_of(object).is_subtype_of(*members[member])) return {};
    }
    return raise_wrong_sort(object, type);
  }

  Status read(Value object, FieldType, ast::Integer& number) {
    if (!is_int(object)) {
      return raise(vm_, exc::ValueError, "invalid integer value: {}", TRY(repr(vm_, object)));
    }
    int64_t wide = 0;
    if (!int_to_int64(object, wide) || wide != static_cast<ast::Integer>(wide)) {
      return raise(vm_, exc::OverflowError, "Python int too large to convert to C int");
    }
    number = static_cast<ast::Integer>(wide);
    return {};
  }

  Status read(Value object, FieldType type, std::string_view& text) {
    if (!is_exact<Str>(object)) {
      return raise(vm_, exc::TypeError, "AST {} must be of type str", name_of(type));
    }
    text = copy_of(*as<Str>(object));
    return {};
  }

  Status read(Value object, FieldType, Literal& literal) {
    literal = TRY(literal_of(object, 0));
    return {};
  }

  Result<Literal> literal_of(Value value, int depth) {
    using enum Literal::Kind;
    vm_.poll();
    if (value.is_none()) return Literal{None};
    if (value.is_bool()) return Literal{value == kTrue ? True : False};
    if (value == kEllipsis) return Literal{Ellipsis};
    if (is_exact_float(value)) return Literal{.kind = Float, .real = float_value(value)};
    if (is_exact_int(value)) {
      if (int64_t number = 0; int_to_int64(value, number)) return Literal{Int, number};
      return Literal{.kind = BigInt, .text = copy_of(*TRY(format(vm_, value, "#x"_s)))};
    }
    if (auto* boxed = try_exact<py::Complex>(value)) {
      return Literal{.kind = Complex, .real = boxed->number.real, .imaginary = boxed->number.imag};
    }
    if (auto* text = try_exact<py::Str>(value)) return Literal{.kind = Str, .text = copy_of(*text)};
    if (auto* bytes = try_exact<py::Bytes>(value)) {
      return Literal{.kind = Bytes, .text = copy_of(bytes->text())};
    }
    if (is_exact<py::Tuple>(value)) return collection_of(value, Tuple, depth);
    if (&type_of(value) == &Set::frozen_klass) return collection_of(value, FrozenSet, depth);
    return raise(vm_, exc::TypeError, "got an invalid type in Constant: {}", type_of(value).name);
  }

  Result<Literal> collection_of(Value value, Literal::Kind kind, int depth) {
    if (depth == ast::kDeepestLiteral || vm_.native_stack_is_low()) {
      return raise_recursion_error(vm_, " during compilation");
    }
    Values values = TRY(to_tuple(vm_, value))->items();
    Span<Literal> items = allocate_span<Literal>(workspace_, values.size());
    for (size_t i = 0; i < items.size(); ++i) items[i] = TRY(literal_of(values[i], depth + 1));
    return Literal{.kind = kind, .items = items};
  }

  std::string_view copy_of(std::string_view bytes) {
    Span<char> copy = allocate_span<char>(workspace_, bytes.size());
    copy_bytes(vm_, copy.data(), bytes.data(), bytes.size());
    return {copy.data(), copy.size()};
  }

  std::string_view copy_of(const Str& text) {
    if (text.is_ascii()) return copy_of(text.raw());
    TextBuffer utf8(workspace_);
    for (size_t i = 0; i < text.length(); ++i) {
      vm_.poll_at(i);
      utf8.add_code_point(text.at(i));
    }
    return utf8.view();
  }

  Vm& vm_;
  Workspace& workspace_;
  const NodeClasses& classes_;
};

}  // namespace

Result<ast::Mod*> tree_from_objects(Vm& vm, Workspace& workspace, Value root, ast::Kind kind) {
  const NodeClasses& classes = *TRY(NodeClasses::of(vm));
  ast::Node* tree = nullptr;
  if (type_of(root).is_subtype_of(*classes.of_kind[static_cast<size_t>(kind)])) {
    TRY(ObjectReader(vm, workspace, classes).read(root, FieldType::Mod, tree));
  }
  // A class may inherit from two kinds of root.
  if (tree != nullptr && tree->node_kind == kind) return static_cast<ast::Mod*>(tree);
  return raise(vm, exc::TypeError, "expected {} node, got {}", info_of(kind).name,
               type_of(root).name);
}

}  // namespace stockade::py
