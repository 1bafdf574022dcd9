// Object: the header of every heap value, and the hidden classes that it points to.
//
// Objects have no constructors or destructors. They start as zeros, and every method must be safe
// on that state or on what `__new__` alone makes of it, since a program can skip `__init__`.
#pragma once

#include "base/span.h"
#include "interp/objects/result.h"

namespace stockade::py {

class Vm;
struct Type;
struct Str;
struct Tuple;
struct List;
struct Dict;
struct Exception;

// The layouts that hot paths tell apart. Subclasses have the kind of their base.
enum class Kind : uint8_t {
  Other,     // told apart by Type::layout
  Instance,  // `object`, and classes with no other native base
  Int,
  Float,
  Str,
  Bytes,
  ByteArray,
  Tuple,
  List,
  Dict,
  Set,  // and frozenset
  Slice,
  Range,
  Type,
  Module,
  Exception,
  Function,
  Native,
  BoundMethod,
  Cell,
  Generator,  // and coroutines and async generators
  RangeIterator,
  ListIterator,
  TupleIterator,
};

// A type together with the names of the attributes that an instance stores, in order.
struct Shape {
  Type* type;
  // What inline caches compare. It changes whenever a look-up through this shape might.
  uint32_t id;
  uint32_t count;  // of attributes; the last is `name`
  Str* name;
  Shape* parent;
  Shape* first_child;
  Shape* next_sibling;
};

struct Object {
  Shape* shape;
  Kind kind;
  uint8_t flags;   // the layout's own
  uint16_t owner;  // Jail::id; 0 for the immutable objects that all jails share
  uint32_t count;  // the layout's own, usually a length

  Type& type() const { return *shape->type; }
  bool is_shared() const { return owner == 0; }
};

using Values = Span<const Value>;

}  // namespace stockade::py
