// The CPU and real time of nested jails.
//
// A change of jail reads only the monotonic clock. CPU time is that clock less the time that the
// thread has not run, which is learnt from a sample now and then. One alarm serves all jails: it is
// set for the earliest time that a limit could be spent, and is left running when a jail is left.
#pragma once

#include "interp/jails/nested_jail.h"

namespace stockade::py {

struct Instant {
  Nanoseconds cpu;
  Nanoseconds time;
};
// Makes the only allocation that the functions below need.
void prepare_clocks(Vm& vm);
Instant read_clocks(Vm& vm);

// These start and stop the meters of `jail` and of the jails around it.
void begin_stay(Jail& jail, Instant now);
void end_stay(Jail& jail, Instant now);
Nanoseconds usage(const NestedJail& jail, const Meter& meter, Nanoseconds now);

// Sets the alarm for the running jail, or raises its interrupt at once if a limit is spent.
void watch_running_jail(Vm& vm, Instant now);

// While held, the alarm waits: the current jail is only being allocated for. Holds nest.
void hold_alarm(Vm& vm, bool is_held);

struct SpentLimit {
  const NestedJail* jail;  // null if none is spent
  bool is_cpu;
  Nanoseconds used;
  Nanoseconds allowed;
};
// The outermost spent limit of `jail` and the jails around it.
SpentLimit spent_limit(Jail& jail, Instant now);

}  // namespace stockade::py
