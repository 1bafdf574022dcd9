// The Python worker: the interpreter as a guest.
#include <algorithm>

#include "allocator/pages/faults.h"
#include "limits/stack_sampler.h"
#include "sandbox/python/controller_host.h"
#include "sandbox/python/pooled_guest.h"
#include "sandbox/python/programs.h"
#include "sandbox/worker/worker.h"

// The linker's names for the start of this program's image and the end of its code.
extern "C" const char __ehdr_start[], etext[];

// The worker has one thread and seldom calls malloc, so jemalloc's caches would only slow its
// start.
extern "C" [[gnu::visibility("default")]] const char* malloc_conf;
const char* malloc_conf = "narenas:1,tcache:false";

namespace stockade::sandbox {
namespace {

Status status_of(py::Ending::Status status) {
  using enum py::Ending::Status;
  switch (status) {
    case Ok:
      return Status::kOk;
    case Error:
      return Status::kError;
    case Memory:
      return Status::kMemory;
    case Cpu:
      return Status::kCpu;
    case Time:
      return Status::kWall;
    case Output:
      return Status::kOutput;
  }
  UNREACHABLE();
}

std::string label_of(const py::SampledFrame& frame) {
  constexpr size_t kLongestPart = 80;
  const std::string_view file = frame.filename.substr(frame.filename.rfind('/') + 1);
  return std::string(frame.function.substr(0, kLongestPart)) + " (" +
         std::string(file.substr(0, kLongestPart)) + ")";
}

class PythonGuest : public Guest {
 public:
  void prepare(Link& link) override {
    py::Interpreter::prepare_thread();
    interpreter_.emplace(host_.emplace(link), settings_for(link.job()));
    if (link.job().profile) {
      sampler_.emplace(interpreter_->interrupt());
      interpreter_->on_sample([&](auto frames) { send_samples(link, frames); });
    }
    confine_fault_reports();
  }

  Ending run(Link& link) override {
    py::Ending ended = link.job().entry == Entry::kPrompt ? run_prompt(*interpreter_, link)
                                                          : run_program(*interpreter_, link);
    Ending ending{.status = status_of(ended.status),
                  .exit_code = ended.exit_code,
                  .peak_memory_bytes = interpreter_->ledger().peak(Resource::Memory)};
    if (ended.error) {
      ending.error = {std::move(ended.error->type), std::move(ended.error->message),
                      std::move(ended.error->traceback), ended.error->is_printed};
    }
    return ending;
  }

 private:
  void send_samples(Link& link, Span<const py::SampledFrame> frames) {
    Sample sample;
    for (const py::SampledFrame& frame : frames) sample.guest_frames.push_back(label_of(frame));
    std::ranges::reverse(sample.guest_frames);
    const auto start = reinterpret_cast<uintptr_t>(__ehdr_start);
    for (NativeStack stack; sampler_->take(stack);) {
      sample.weight = stack.ticks;
      sample.native_frames.clear();
      for (const uintptr_t address : stack.frames()) {
        const bool is_ours = address >= start && address < reinterpret_cast<uintptr_t>(etext);
        if (is_ours) sample.native_frames.push_back(address - start);
      }
      std::ranges::reverse(sample.native_frames);
      link.send_sample(sample);
    }
  }

  std::optional<ControllerHost> host_;
  std::optional<py::Interpreter> interpreter_;
  std::optional<StackSampler> sampler_;
};

}  // namespace
}  // namespace stockade::sandbox

int main(int count, char** arguments) {
  if (count == 2) stockade::sandbox::template_main(arguments[1]);
  stockade::sandbox::PythonGuest guest;
  stockade::sandbox::worker_main(guest);
}
