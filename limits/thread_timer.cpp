// POSIX timers with SIGEV_THREAD_ID.
#include "limits/thread_timer.h"

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace stockade {

timer_t create_thread_timer(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);

  sigset_t only_this;
  sigemptyset(&only_this);
  sigaddset(&only_this, signal);
  pthread_sigmask(SIG_UNBLOCK, &only_this, nullptr);

  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = signal;
  event._sigev_un._tid = gettid();
  timer_t timer{};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create a timer");
  }
  return timer;
}

void set_timer(timer_t timer, Nanoseconds when, Nanoseconds period) {
  itimerspec setting{.it_interval = to_timespec(period),
                     .it_value = to_timespec(when == kForever ? 0 : when)};
  timer_settime(timer, TIMER_ABSTIME, &setting, nullptr);
}

}  // namespace stockade
