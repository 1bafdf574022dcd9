// The exceptions that have fields of their own. An empty field reads as None, and a program may
// set any of the Values to anything.
#pragma once

#include "interp/objects/native.h"

namespace stockade::py {

template <Type& kClass>
struct ExceptionOf : Exception {
  static constexpr bool kExtendsKind = true;
  static constexpr Type& klass = kClass;
};

struct StopIterationObject : ExceptionOf<exc::StopIteration> {
  Value value;
};

struct SystemExitObject : ExceptionOf<exc::SystemExit> {
  Value code;
};

struct NameErrorObject : ExceptionOf<exc::NameError> {
  Value name;
};

struct AttributeErrorObject : ExceptionOf<exc::AttributeError> {
  Value name;
  Value object;
};

struct ImportErrorObject : ExceptionOf<exc::ImportError> {
  Value text;  // msg
  Value name;
  Value path;
};

struct SyntaxErrorObject : ExceptionOf<exc::SyntaxError> {
  Value text;  // msg
  Value filename;
  Value line;
  Value offset;
  Value source;  // text
  Value end_line;
  Value end_offset;
  Value print_file_and_line;
};

struct OSErrorObject : ExceptionOf<exc::OSError> {
  Value number;
  Value description;
  Value filename;
  Value filename2;
  Value characters_written;
};

// UnicodeEncodeError, UnicodeDecodeError or UnicodeTranslateError.
template <Type& kClass>
struct UnicodeErrorObject : ExceptionOf<kClass> {
  Value encoding;
  Value object;
  int64_t start;
  int64_t end;
  Value reason;
};

struct ExceptionGroupObject : ExceptionOf<exc::BaseExceptionGroup> {
  Str* text;       // message
  Tuple* members;  // of Exceptions
};

// BaseException's own methods, for its subclasses to build on.
Exception* exception_new(Vm& vm, Type& type, Args args);
Status exception_init(Vm& vm, Exception& self, Args args);
Result<Str*> exception_str(Vm& vm, Exception& self);

// type(*args), which must give an exception. Builtin classes run no Python code.
Result<Exception*> make_exception(Vm& vm, Type& type, Values args);
// What os.strerror gives.
Str* describe_errno(Vm& vm, int error);

}  // namespace stockade::py
