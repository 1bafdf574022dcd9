// What an Entry does in the jail.
#pragma once

#include "interp/embed/references.h"

namespace stockade::py {

Result<Value> perform_entry(Vm& vm, const stockade::Entry& entry);
// Numbers calls from 1 again.
void forget_entries(Vm& vm);
// For after a limit, which runs no `finally`: asyncio must forget the loop that it was running.
void note_abandoned_frames(Vm& vm);

}  // namespace stockade::py
