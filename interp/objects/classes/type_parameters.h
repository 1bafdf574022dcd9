// Type variables in the arguments of a generic alias or a union, and how those arguments print.
#pragma once

#include "interp/objects/containers/tuple.h"

namespace stockade::py {

// The distinct type variables that occur in `arguments`, in order.
Result<Tuple*> type_parameters_in(Vm& vm, Tuple& arguments);
// The arguments of generic[item]: those of `generic`, with its `parameters` replaced.
Result<Tuple*> substitute_parameters(Vm& vm, Value generic, Tuple& arguments, Tuple& parameters,
                                     Value item);
// A class by its dotted name, and anything else by its repr.
Result<Str*> describe_type_argument(Vm& vm, Value argument);

}  // namespace stockade::py
