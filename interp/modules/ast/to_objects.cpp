// A tree from the parser, as Python objects.
#include "interp/modules/ast/classes.h"
#include "interp/modules/ast/conversion.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/native.h"

namespace stockade::py {
namespace {

using ast::FieldInfo;
using ast::FieldType;

class ObjectWriter {
 public:
  ObjectWriter(Vm& vm, const NodeClasses& classes) : vm_(vm), classes_(classes) {}

  Result<Value> convert(const ast::Node* node, FieldType type) {
    if (node == nullptr) return kNone;
    vm_.poll();
    if (vm_.native_stack_is_low()) return raise_recursion_error(vm_, " during ast construction");
    const auto kind = static_cast<size_t>(node->node_kind);
    Span<const FieldInfo> fields = info_of(node->node_kind).fields;
    const size_t positions = has_position(type) ? Span(kPositionFields).size() : 0;
    auto* attributes = make<Dict>(vm_);
    attributes->reserve(vm_, fields.size() + positions);
    for (size_t i = 0; i < fields.size(); ++i) {
      Value value = TRY(with_storage_of(
          fields[i].type, [&]<class T>() { return convert_field<T>(*node, fields[i]); }));
      attributes->set_name(vm_, classes_.fields[kind][i], value);
    }
    for (size_t i = 0; i < positions; ++i) {
      attributes->set_name(vm_, position_name(i), Value::small(node->range.*kPositionFields[i]));
    }
    auto* object = make<NodeObject>(vm_, *classes_.of_kind[kind]);
    object->dict = attributes;
    return object;
  }

 private:
  template <class T>
  Result<Value> convert_field(const ast::Node& node, const FieldInfo& field) {
    if (!field.is_list()) return convert(field.get<T>(node), field.type);
    auto* list = make<List>(vm_);
    for (const T& item : field.get<Span<T>>(node)) {
      vm_.poll();
      list->append(vm_, TRY(convert(item, field.type)));
    }
    return list;
  }

  Result<Value> convert(uint8_t member, FieldType type) {
    return classes_.shared[static_cast<size_t>(type)][member];
  }
  Result<Value> convert(ast::Integer number, FieldType) { return Value::small(number); }
  Result<Value> convert(std::string_view text, FieldType type) {
    if (!ast::present(text)) return kNone;
    return type == FieldType::Identifier ? intern(vm_, text) : Str::from(vm_, text);
  }
  Result<Value> convert(const ast::Literal& literal, FieldType) {
    using LiteralKind = ast::Literal::Kind;
    switch (literal.kind) {
      case LiteralKind::None:
        return kNone;
      case LiteralKind::False:
        return kFalse;
      case LiteralKind::True:
        return kTrue;
      case LiteralKind::Ellipsis:
        return kEllipsis;
      case LiteralKind::Int:
        return make_int(vm_, literal.integer);
      case LiteralKind::BigInt:
        return int_from_literal(vm_, literal.text);
      case LiteralKind::Float:
        return make_float(vm_, literal.real);
      case LiteralKind::Complex:
        return make_complex(vm_, literal.real, literal.imaginary);
      case LiteralKind::Str:
        return Str::from(vm_, literal.text);
      case LiteralKind::Bytes:
        return Bytes::of(vm_, literal.text);
      default:
        UNREACHABLE();  // the parser makes no other
    }
  }

  Vm& vm_;
  const NodeClasses& classes_;
};

}  // namespace

Result<Value> tree_to_objects(Vm& vm, const ast::Mod& tree) {
  return ObjectWriter(vm, *TRY(NodeClasses::of(vm))).convert(&tree, FieldType::Mod);
}

}  // namespace stockade::py
