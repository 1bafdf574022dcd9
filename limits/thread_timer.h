// Timers on the monotonic clock that signal the thread which made them.
#pragma once

#include <ctime>

#include "limits/clock.h"

namespace stockade {

// Installs the handler and unblocks the signal. Throws std::system_error if the kernel refuses.
timer_t create_thread_timer(int signal, void (*handler)(int));
// `when` is a monotonic_time, or kForever to stop the timer. Safe in a signal handler.
void set_timer(timer_t timer, Nanoseconds when, Nanoseconds period = 0);

}  // namespace stockade
