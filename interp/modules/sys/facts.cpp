// What `sys` says about the language, the numbers and the platform.
#include <cfloat>

#include "interp/objects/classes/namespace.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/struct_sequence.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

constexpr int64_t kHexVersion = 0x030B02F0;

constexpr const char* kVersionFields[] = {"major", "minor", "micro", "releaselevel", "serial"};
constexpr const char* kFlagFields[] = {"debug",
                                       "inspect",
                                       "interactive",
                                       "optimize",
                                       "dont_write_bytecode",
                                       "no_user_site",
                                       "no_site",
                                       "ignore_environment",
                                       "verbose",
                                       "bytes_warning",
                                       "quiet",
                                       "hash_randomization",
                                       "isolated",
                                       "dev_mode",
                                       "utf8_mode",
                                       "warn_default_encoding",
                                       "safe_path",
                                       "int_max_str_digits"};
constexpr const char* kFloatFields[] = {"max",     "max_exp",    "max_10_exp", "min",
                                        "min_exp", "min_10_exp", "dig",        "mant_dig",
                                        "epsilon", "radix",      "rounds"};
constexpr const char* kIntFields[] = {"bits_per_digit", "sizeof_digit", "default_max_str_digits",
                                      "str_digits_check_threshold"};
constexpr const char* kHashFields[] = {"width",     "modulus",   "inf",       "nan",   "imag",
                                       "algorithm", "hash_bits", "seed_bits", "cutoff"};
constexpr const char* kThreadFields[] = {"name", "lock", "version"};

StructSequenceType version_info{
    {.name = "sys.version_info", .fields = kVersionFields, .constructible = false}};
StructSequenceType flags{{.name = "sys.flags", .fields = kFlagFields, .constructible = false}};
StructSequenceType float_info{{.name = "sys.float_info", .fields = kFloatFields}};
StructSequenceType int_info{{.name = "sys.int_info", .fields = kIntFields}};
StructSequenceType hash_info{{.name = "sys.hash_info", .fields = kHashFields}};
StructSequenceType thread_info{{.name = "sys.thread_info", .fields = kThreadFields}};

constexpr Value number(int64_t value) { return Value::small(value); }

void add_identity(Vm& vm, Module& module) {
  Tuple* version = version_info.make(vm, {number(3), number(11), number(2), "final"_s, number(0)});
  module.add(vm, "version_info", version);
  module.add(vm, "hexversion", number(kHexVersion));
  module.add(vm, "version", "3.11.2 (main, Jan  1 2027, 00:00:00) [Stockade]"_s);
  module.add(vm, "copyright", "The Python library is copyright the Python Software Foundation."_s);
  auto* implementation = make<Dict>(vm);
  implementation->set_name(vm, "name"_s, "stockade"_s);
  implementation->set_name(vm, "cache_tag"_s, "stockade-311"_s);
  implementation->set_name(vm, "version"_s, version);
  implementation->set_name(vm, "hexversion"_s, number(kHexVersion));
  module.add(vm, "implementation", Namespace::of(vm, implementation));
}

void add_numbers(Vm& vm, Module& module) {
  module.add(vm, "maxsize", make_int(vm, INT64_MAX));
  module.add(vm, "maxunicode", number(0x10FFFF));
  module.add(vm, "byteorder", "little"_s);
  module.add(vm, "float_repr_style", "short"_s);
  module.add(
      vm, "float_info",
      float_info.make(vm, {make_float(vm, DBL_MAX), number(DBL_MAX_EXP), number(DBL_MAX_10_EXP),
                           make_float(vm, DBL_MIN), number(DBL_MIN_EXP), number(DBL_MIN_10_EXP),
                           number(DBL_DIG), number(DBL_MANT_DIG), make_float(vm, DBL_EPSILON),
                           number(FLT_RADIX), number(1)}));
  // CPython's digits, since programs size their test numbers by them.
  module.add(vm, "int_info", int_info.make(vm, {number(30), number(4), number(4300), number(640)}));
  module.add(
      vm, "hash_info",
      hash_info.make(vm, {number(64), number(kHashModulus), number(314159), number(0),
                          number(1000003), "stockade"_s, number(64), number(128), number(0)}));
}

void add_installation(Vm& vm, Module& module) {
  module.add(vm, "platform", "linux"_s);
  for (const char* name : {"prefix", "exec_prefix", "base_prefix", "base_exec_prefix"})
    module.add(vm, name, "/usr"_s);
  module.add(vm, "_git", Tuple::of(vm, {"Stockade"_s, ""_s, ""_s}));
  for (const char* name : {"executable", "_base_executable", "abiflags", "_framework"})
    module.add(vm, name, empty_str);
  for (const char* name : {"pycache_prefix", "_home"}) module.add(vm, name, kNone);
  module.add(vm, "platlibdir", "lib"_s);
  module.add(vm, "dont_write_bytecode", kTrue);
  module.add(vm, "thread_info", thread_info.make(vm, {kNone, kNone, kNone}));
  constexpr Value kOff = number(0);
  constexpr Value kOn = number(1);
  module.add(vm, "flags",
             flags.make(vm, {kOff, kOff, kOff, kOff, kOn, kOn, kOn, kOff, kOff, kOff, kOff, kOn,
                             kOff, kFalse, kOn, kOff, kFalse, number(-1)}));
}

Status add_module_names(Vm& vm, Module& module) {
  auto* distinct = make<Dict>(vm);
  for (const NativeModule* part = first_native_module(); part != nullptr; part = part->next)
    distinct->set_name(vm, intern(vm, part->name), kNone);
  List* names = TRY(to_list(vm, distinct));
  TRY(names->sort(vm));
  module.add(vm, "builtin_module_names", Tuple::of(vm, names->items.view()));
  return {};
}

Status initialize(Vm& vm, Module& module) {
  add_identity(vm, module);
  add_numbers(vm, module);
  add_installation(vm, module);
  return add_module_names(vm, module);
}

Str* utf8(Vm&) { return "utf-8"_s; }
Str* file_system_errors(Vm&) { return "surrogateescape"_s; }

constexpr Member kFunctions[] = {
    function<utf8>("getdefaultencoding"),
    function<utf8>("getfilesystemencoding"),
    function<file_system_errors>("getfilesystemencodeerrors"),
};

const NativeModule kPart{"sys", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
