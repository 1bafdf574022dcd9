// A worker that behaves, or misbehaves, as its job's program names. It is really confined.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <random>

#include "limits/watchdog.h"
#include "sandbox/worker/worker.h"

namespace {

using namespace stockade;
using namespace stockade::sandbox;

Interrupt interrupt;
Mailbox* mailbox;

void say(Link& link, const std::string& text) { link.write(1, text); }

int64_t number_at(Link& link, size_t index) {
  const std::vector<std::string>& arguments = link.job().arguments;
  return index < arguments.size() ? std::stoll(arguments[index]) : 0;
}

void ring() { send(kDoorbellDescriptor, "!", 1, MSG_DONTWAIT); }

[[noreturn]] void stall(Link& link) {
  link.attach(nullptr);
  for (;;) link.sleep(kSecond);
}

[[noreturn]] void post(Link& link, Mailbox::Header header, uint32_t count = 1) {
  mailbox->header = header;
  __atomic_store_n(&mailbox->sent[Channel::kWorker], count, __ATOMIC_SEQ_CST);
  ring();
  stall(link);
}

// Runs `step` under the job's limits, as a good guest would, until something is pending.
void obey_limits(Link& link, void (*step)(Link&)) {
  Watchdog watchdog(interrupt);
  watchdog.arm({static_cast<Nanoseconds>(link.job().limits.cpu.count()),
                static_cast<Nanoseconds>(link.job().limits.time.count())});
  while (interrupt.pending() == 0) step(link);
  const uint32_t pending = interrupt.pending();
  if ((pending & Interrupt::kKeyboard) != 0) link.finish({Status::kError, 7});
  if ((pending & Interrupt::kOutput) != 0) link.finish({Status::kOutput});
  link.finish({(pending & Interrupt::kCpu) != 0 ? Status::kCpu : Status::kWall});
}

// Prints the file, or the error.
void cat(Link& link, std::string_view path) {
  uint8_t buffer[256];
  int64_t result = link.call({Operation::kOpen, {O_RDONLY}, {path}}).result;
  if (result >= 0) result = link.read(static_cast<int>(result), buffer);
  say(link, result >= 0 ? std::string(buffer, buffer + result)
                        : strerrorname_np(static_cast<int>(-result)));
}

void send_random_requests(Link& link) {
  const int64_t numbers[] = {0,  1,  2,        3,         4,         5,       0102,
                             -1, 64, 1L << 31, INT64_MAX, INT64_MIN, 1L << 61};
  const std::string long_name(5000, 'x');
  const std::string_view strings[] = {"",      ".",        "..",      "/", "/tmp",    "/tmp/a",
                                      "tmp/b", "/tmp/a/b", "/tmp/a/", "a", long_name, {"\0", 1}};
  std::minstd_rand random(1);
  const auto pick = [&](const auto& choices) { return choices[random() % std::size(choices)]; };
  for (int i = 0; i < 20'000; ++i) {
    const auto first = static_cast<uint32_t>(Operation::kSample);
    const auto end = static_cast<uint32_t>(Operation::kReady);  // the rest are for a pool
    link.call({static_cast<Operation>(first + random() % (end - first)),
               {pick(numbers), pick(numbers), pick(numbers)},
               {pick(strings), pick(strings)}});
  }
}

const std::map<std::string_view, void (*)(Link&)> kBehaviours = {
    {"hello", [](Link& link) { say(link, "hello\n"); }},
    {"cat", [](Link& link) { cat(link, link.job().arguments.at(0)); }},
    {"environment", [](Link& link) { say(link, environ[0] == nullptr ? "empty" : environ[0]); }},
    {"write to descriptor",
     [](Link& link) {
       say(link, write(static_cast<int>(number_at(link, 0)), "x", 1) < 0 ? "closed" : "open");
     }},
    {"tell id and stall",
     [](Link& link) {
       say(link, std::to_string(getpid()));
       stall(link);
     }},
    {"system call",
     [](Link& link) {
       syscall(number_at(link, 0), number_at(link, 1), number_at(link, 2), number_at(link, 3),
               number_at(link, 4), number_at(link, 5), number_at(link, 6));
     }},
    {"read within limits",
     [](Link& link) {
       say(link, "ready");
       obey_limits(link, [](Link& link) {
         uint8_t byte[1];
         link.read(0, byte);
       });
     }},
    {"sleep within limits",
     [](Link& link) { obey_limits(link, [](Link& link) { link.sleep(3600 * kSecond); }); }},
    {"write within limits",
     [](Link& link) { obey_limits(link, [](Link& link) { say(link, std::string(5000, 'y')); }); }},
    {"stat within limits",
     [](Link& link) {
       obey_limits(link, [](Link& link) { link.call({Operation::kStat, {}, {"/"}}); });
     }},
    {"hide lost output",
     [](Link& link) {
       while (link.write(1, "0123456789") > 0) {
       }
     }},
    {"stall", stall},
    {"spin",
     [](Link& link) {
       for (volatile bool forever = true; forever;) {
       }
     }},
    {"hoard",
     [](Link& link) {
       constexpr size_t kSize = 256 << 20;
       void* block = mmap(nullptr, kSize, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
       std::memset(block, 1, kSize);
       stall(link);
     }},
    {"flood requests",
     [](Link& link) {
       for (;;) link.call({Operation::kOpen, {O_RDONLY}, {"/"}});
     }},
    {"flood output",
     [](Link& link) {
       for (;;) say(link, std::string(5000, 'y'));
     }},
    {"flood doorbell",
     [](Link& link) {
       for (;;) ring();
     }},
    {"never take the reply",
     [](Link& link) { post(link, {.operation = static_cast<uint32_t>(Operation::kRandom)}); }},
    {"unknown operation", [](Link& link) { post(link, {.operation = 9999}); }},
    {"oversized",
     [](Link& link) {
       post(link, {.operation = static_cast<uint32_t>(Operation::kWrite), .sizes = {~0U, 2}});
     }},
    {"out of turn",
     [](Link& link) { post(link, {.operation = static_cast<uint32_t>(Operation::kClose)}, 9); }},
    {"start again", [](Link& link) { link.call({Operation::kStart}); }},
    {"bad ending", [](Link& link) { link.call({Operation::kFinish, {}, {"garbage"}}); }},
    {"random requests", send_random_requests},
    {"exit", [](Link& link) { _exit(3); }},
    {"abort",
     [](Link& link) {
       say(link, "so far");
       std::fputs("last words", stderr);
       std::abort();
     }},
};

class StandIn : public Guest {
 public:
  void prepare(Link& link) override {
    if (link.job().program == "fail to prepare") throw std::runtime_error("not today");
    link.attach(&interrupt);
  }
  Ending run(Link& link) override {
    kBehaviours.at(link.job().program)(link);
    return {};
  }
};

}  // namespace

int main() {
  mailbox = static_cast<Mailbox*>(
      mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, kMailboxDescriptor, 0));
  StandIn guest;
  worker_main(guest);
}
