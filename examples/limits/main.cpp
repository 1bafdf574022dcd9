// A CPU deadline for a loop of your own.
#include <cstdio>

#include "limits/watchdog.h"

int main() {
  stockade::Interrupt interrupt;
  stockade::Watchdog watchdog(interrupt);
  watchdog.arm({.cpu = 10 * stockade::kMillisecond});
  while (interrupt.pending() == 0) {
    // A piece of the work goes here.
  }
  std::puts(interrupt.pending() == stockade::Interrupt::kCpu ? "out of CPU time" : "out of time");
}
