// A template's side of pool/forker.h.
#pragma once

namespace stockade::sandbox {

// Forks a worker for each request, and exits when the controller goes. It returns only in those
// workers, which then have the descriptors that a started worker would.
void fork_workers();

}  // namespace stockade::sandbox
