// Struct sequences: native tuples with named fields, such as os.stat_result.
//
//   constexpr const char* kFields[] = {"columns", "lines"};
//   StructSequenceType terminal_size{{.name = "os.terminal_size", .fields = kFields}};
//   ... module.add(vm, terminal_size) ... return terminal_size.make(vm, {columns, lines});
#pragma once

#include "interp/objects/containers/tuple.h"

namespace stockade::py {

struct StructSequenceSpec {
  const char* name;
  Span<const char* const> fields;  // null for an item that has no name
  size_t hidden = 0;               // this many of the last fields are attributes but not items
  bool constructible = true;       // by programs
  // Completes what a program constructed, in which the fields that it left out are None.
  void (*fill_defaults)(Span<Value> fields) = nullptr;
  const char* doc = nullptr;
};

struct StructSequenceType : Type {
  explicit StructSequenceType(const StructSequenceSpec& spec);

  // Takes one value for each field.
  Tuple* make(Vm& vm, Values values);
  // All the fields of an instance, hidden ones included.
  Span<Value> fields_of(Tuple& instance) const;

  StructSequenceSpec spec;
  StructSequenceType* next_registered;
};

}  // namespace stockade::py
