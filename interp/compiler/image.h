// Code images: the compiler's output, one block of bytes that holds no absolute address.
//
// The same form serves code compiled in a jail and the library that the build compiles, which all
// jails share. Only our own compiler makes one, so readers trust it. The block is 8-byte aligned.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/span.h"
#include "interp/compiler/opcodes.h"

namespace stockade::py {

// An array elsewhere in the same block. Valid only in place.
template <class T>
struct ImageArray {
  int32_t offset;  // from this field
  uint32_t size;

  Span<const T> view() const {
    return {reinterpret_cast<const T*>(reinterpret_cast<const char*>(this) + offset), size};
  }
  const T& operator[](size_t index) const { return view()[index]; }
  std::string_view text() const
    requires std::is_same_v<T, char>
  {
    return {view().data(), size};
  }
};

struct CodeImage;

struct ConstantImage {
  enum class Kind : uint32_t {
    None,
    False,
    True,
    Ellipsis,
    Int,        // integer
    BigInt,     // text: an optional '-', then digits as int(text, 0) reads them
    Float,      // real
    Complex,    // parts: real, imaginary
    Str,        // text: UTF-8, in which surrogates are allowed
    Name,       // the same, but to be interned: names, and strs that look like one
    Bytes,      // text
    Tuple,      // items, nested at most 200 deep
    FrozenSet,  // items
    Code,       // code[0]
  };
  Kind kind;
  union {
    int64_t integer;
    double real;
    ImageArray<char> text;
    ImageArray<double> parts;
    ImageArray<ConstantImage> items;
    ImageArray<CodeImage> code;
  };
};

struct VariableImage {
  enum Flags : uint32_t { kLocal = 1, kCell = 2, kFree = 4 };  // a parameter may be kLocal | kCell
  ImageArray<char> name;
  uint32_t flags;
};

// What an instruction in [start, end) raises goes to a register, and control to `target`.
struct HandlerImage {
  uint32_t start, end, target, exception_register;
};

struct PositionImage {
  static constexpr uint16_t kUnknown = 0xFFFF;
  uint32_t line;  // 0 for an instruction that belongs to no line
  uint32_t end_line;
  uint16_t column, end_column;
};

// CPython's values, which `inspect` relies on.
enum CodeFlags : uint32_t {
  kCodeOptimized = 0x1,
  kCodeNewLocals = 0x2,
  kCodeVarArgs = 0x4,
  kCodeVarKeywords = 0x8,
  kCodeNested = 0x10,
  kCodeGenerator = 0x20,
  kCodeCoroutine = 0x80,
  kCodeIterableCoroutine = 0x100,
  kCodeAsyncGenerator = 0x200,
  kCodeFutureBarry = 0x400000,
  kCodeFutureAnnotations = 0x1000000,
};

struct CodeImage {
  ImageArray<char> name;
  ImageArray<char> qualified_name;
  uint32_t flags;
  uint32_t first_line;
  uint16_t positional_count;  // positional-only ones included
  uint16_t positional_only_count;
  uint16_t keyword_only_count;
  uint16_t free_count;
  uint32_t register_count;

  // One per register, from 0: positional parameters, keyword-only ones, *args, **kwargs, other
  // locals, other cells, and free variables last. All but the parameters start unbound.
  // Code that is not kCodeOptimized keeps its namespace in variable 0, with no name and no flags.
  ImageArray<VariableImage> variables;
  // As in CPython, a function's first constant is its docstring or None.
  ImageArray<ConstantImage> constants;
  ImageArray<Instruction> instructions;
  ImageArray<uint16_t> register_lists;
  ImageArray<HandlerImage> handlers;    // sorted and disjoint
  ImageArray<PositionImage> positions;  // one per instruction
  // One per instruction. Bit n is clear if temporary n is dead as the instruction starts, on the
  // paths through handlers too. The collector clears those, and keeps all past the first 32.
  ImageArray<uint32_t> live_temporaries;
};

}  // namespace stockade::py
