#include "interp/embed/interpreter.h"

#include "allocator/arena.h"
#include "interp/embed/ending.h"
#include "interp/embed/main_module.h"
#include "interp/modules/sys/startup.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/text/str.h"
#include "interp/vm/frame.h"
#include "interp/vm/runtime.h"
#include "interp/vm/unwinding.h"

namespace stockade::py {

class Interpreter::Session {
 public:
  Session(Host& host, const InterpreterSettings& settings)
      : arena(settings.memory_limit),
        runtime(arena, host),
        watchdog(runtime.vm().interrupt, &arena.ledger()) {}

  // Runs each of `stages` in turn until a limit is spent. An exception ends only its own stage.
  template <class... Stages>
  Ending run(TimeLimits limits, Stages... stages) {
    return runtime.enter([&](Vm& vm) {
      Ending ending;
      vm.interrupt.clear(Interrupt::kOutput);
      watchdog.arm(limits);
      bool reached_limit = false;
      try {
        (run_stage(vm, ending, stages), ...);
      } catch (const LimitReached&) {
        reached_limit = true;
      }
      flush_open_files(vm);
      watchdog.disarm();
      ending.cpu = watchdog.cpu_used();
      ending.time = watchdog.time_used();
      vm.raised = vm.outermost_handled.exception = nullptr;
      // What was held back in a buffer counts too.
      if (reached_limit || (vm.interrupt.pending() & Interrupt::kOutput) != 0)
        end_with_limit(vm, limits, ending);
      ending.peak_memory = arena.ledger().peak(Resource::Memory);
      return ending;
    });
  }

  void sample() {
    constexpr size_t kDeepest = 256;
    std::vector<SampledFrame> frames;
    auto text = [](const Str* name) { return name->is_ascii() ? name->raw() : "?"; };
    for (Frame* frame = runtime.vm().frame; frame != nullptr && frames.size() < kDeepest;
         frame = frame->caller) {
      const Code& code = *frame->executable->code;
      frames.push_back({code.image->qualified_name.text(), text(code.filename),
                        code.line_at(frame->index_of(frame->pc))});
    }
    on_sample({frames.data(), frames.size()});
  }

  Arena arena;
  Runtime runtime;
  Watchdog watchdog;
  std::function<void(Span<const SampledFrame>)> on_sample;

 private:
  template <class Stage>
  static void run_stage(Vm& vm, Ending& ending, Stage stage) {
    if (!catch_native_throws(vm, [&] { return stage(vm); }).failed()) return;
    Exception& exception = *take_raised(vm);
    static_cast<void>(catch_native_throws(vm, [&] {
      end_with_exception(vm, exception, ending);
      return Status();
    }));
    vm.raised = nullptr;
  }
};

void Interpreter::prepare_thread() {
  Runtime::prepare_thread();
  Watchdog::prepare_thread();
}

Interpreter::Interpreter(Host& host, const InterpreterSettings& settings)
    : session_(std::make_unique<Session>(host, settings)) {
  session_->runtime.enter([&](Vm& vm) {
    vm.heap.set_stress(settings.collects_at_every_allocation);
    ReserveScope reserve(vm);
    apply_settings(vm, settings);
  });
}

Interpreter::~Interpreter() = default;

Ending Interpreter::run(const Program& program, TimeLimits limits) {
  return session_->run(limits, [&](Vm& vm) { return run_in_main(vm, program); });
}

Ending Interpreter::run_to_exit(const Program& program, TimeLimits limits) {
  auto wind_down = [](Vm& vm) {
    ReserveScope reserve(vm);
    run_exit_callbacks(vm);
    run_all_finalizers(vm);
    flush_replaced_streams(vm);
    return Status();
  };
  return session_->run(limits, [&](Vm& vm) { return run_in_main(vm, program); }, wind_down);
}

bool Interpreter::needs_more_input(std::string_view text, TimeLimits limits) {
  bool needs_more = false;
  session_->run(limits, [&](Vm& vm) {
    needs_more = is_incomplete_statement(vm, text);
    return Status();
  });
  return needs_more;
}

Interrupt& Interpreter::interrupt() { return session_->runtime.vm().interrupt; }
Ledger& Interpreter::ledger() { return session_->arena.ledger(); }
Watchdog& Interpreter::watchdog() { return session_->watchdog; }

void Interpreter::on_sample(std::function<void(Span<const SampledFrame>)> callback) {
  session_->on_sample = std::move(callback);
  Vm& vm = session_->runtime.vm();
  vm.sample_context = session_.get();
  vm.on_sample = [](void* session) { static_cast<Session*>(session)->sample(); };
}

}  // namespace stockade::py
