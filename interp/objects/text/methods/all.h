// Every method that str, bytes and bytearray share.
#pragma once

#include "interp/objects/text/methods/casing.h"
#include "interp/objects/text/methods/editing.h"
#include "interp/objects/text/methods/finding.h"
#include "interp/objects/text/methods/sequence.h"
#include "interp/objects/text/methods/splitting.h"

namespace stockade::py::text_methods {

template <class T>
inline constexpr JoinedMembers kShared(kSequenceMembers<T>, kFinding<T>, kSplitting<T>, kEditing<T>,
                                       kCasing<T>);

}  // namespace stockade::py::text_methods
