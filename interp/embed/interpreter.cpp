#include "interp/embed/interpreter.h"

#include <stdexcept>

#include "allocator/arena.h"
#include "interp/embed/ending.h"
#include "interp/embed/entering.h"
#include "interp/embed/main_module.h"
#include "interp/embed/values.h"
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

  Returned call(const stockade::Entry& entry, Port& port) {
    return runtime.enter([&](Vm& vm) {
      Returned returned;
      const bool is_outermost = open_calls_++ == 0;
      if (is_outermost) {
        limits_ = {static_cast<Nanoseconds>(entry.cpu.count()),
                   static_cast<Nanoseconds>(entry.time.count())};
        watchdog.arm(limits_);
      }
      bool reached_limit = false;
      try {
        run_stage(
            vm, returned.ending, [&](Vm&) { return answer(vm, entry, port, returned); },
            end_call_with_exception);
      } catch (const LimitReached&) {
        reached_limit = true;
      }
      flush_open_files(vm);
      --open_calls_;
      if (is_outermost) finish_outermost_call(vm);
      Ending& ending = returned.ending;
      ending.cpu = watchdog.cpu_used();
      ending.time = watchdog.time_used();
      vm.raised = nullptr;
      const uint32_t spent = vm.interrupt.pending() & Interrupt::kLimits;
      if (reached_limit || (spent & Interrupt::kOutput) != 0) end_call_with_limit(vm, returned);
      if (!is_outermost) vm.interrupt.raise(spent);
      const size_t peak = arena.ledger().peak(Resource::Memory);
      ending.peak_memory = peak > preloaded_bytes ? peak - preloaded_bytes : 0;
      return returned;
    });
  }

  // Runs our own code, with no limits.
  template <class Stage>
  void prepare(Stage stage) {
    Ending ending;
    runtime.enter([&](Vm& vm) { run_stage(vm, ending, stage, end_call_with_exception); });
    if (ending.error) throw std::runtime_error(ending.error->traceback);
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

  size_t preloaded_bytes = 0;
  size_t preloaded_pages = 0;  // in bytes

 private:
  Status answer(Vm& vm, const stockade::Entry& entry, Port& port, Returned& returned) {
    if (!window_) window_ = std::make_unique_for_overwrite<char[]>(kLargestPart);
    Crossing& crossing = Crossing::of(vm);
    crossing.port = &port;
    crossing.window = window_.get();
    Value value = TRY(perform_entry(vm, entry));
    if (entry.wants_text) returned.text = bounded_repr(vm, value)->printable_utf8(vm);
    if (has_sys_module(vm)) flush_replaced_streams(vm);
    if (entry.wants_value) returned.value = TRY(encode_value(vm, value));
    return {};
  }

  void finish_outermost_call(Vm& vm) {
    if (auto* crossing = vm.existing_root_state<Crossing>()) {
      crossing->release_dead_host_objects();
      crossing->port = nullptr;
    }
    watchdog.disarm();
    vm.outermost_handled.exception = nullptr;
  }

  void end_call_with_limit(Vm& vm, Returned& returned) {
    note_abandoned_frames(vm);
    returned.value = {};
    end_with_limit(vm, limits_, returned.ending);
  }

  std::unique_ptr<char[]> window_;
  TimeLimits limits_;
  size_t open_calls_ = 0;

  template <class Stage>
  static void run_stage(Vm& vm, Ending& ending, Stage stage,
                        decltype(end_with_exception) end = end_with_exception) {
    if (!catch_native_throws(vm, [&] { return stage(vm); }).failed()) return;
    Exception& exception = *take_raised(vm);
    static_cast<void>(catch_native_throws(vm, [&] {
      end(vm, exception, ending);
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
  bool is_full = false;
  auto run_main = [&](Vm& vm) {
    Status status = run_in_main(vm, program);
    is_full = status.failed() && is_refusal(*vm.raised);
    return status;
  };
  auto wind_down = [&](Vm& vm) {
    ReserveScope reserve(vm);
    run_exit_callbacks(vm);
    if (!is_full) run_all_finalizers(vm);  // or each would cost a collection
    flush_replaced_streams(vm);
    return Status();
  };
  return session_->run(limits, run_main, wind_down);
}

bool Interpreter::needs_more_input(std::string_view text, TimeLimits limits) {
  bool needs_more = false;
  session_->run(limits, [&](Vm& vm) {
    needs_more = is_incomplete_statement(vm, text);
    return Status();
  });
  return needs_more;
}

Returned Interpreter::call(const stockade::Entry& entry, Port& port) {
  return session_->call(entry, port);
}

void Interpreter::preload() {
  session_->prepare([&](Vm& vm) -> Status {
    TRY(main_globals(vm));
    TRY(call_embedding(vm, "preload"_s));
    vm.heap.collect();
    session_->preloaded_bytes = vm.heap.bytes_in_use();
    session_->preloaded_pages = session_->arena.bytes_held();
    return {};
  });
}

void Interpreter::refresh() {
  session_->prepare([&](Vm& vm) -> Status {
    if (session_->preloaded_bytes != 0) TRY(call_embedding(vm, "reseed"_s));
    return {};
  });
}

void Interpreter::configure(Host& host, const InterpreterSettings& settings) {
  session_->prepare([&](Vm& vm) -> Status {
    vm.host->attach(nullptr);
    vm.host = &host;
    host.attach(&vm.interrupt);
    if (session_->preloaded_bytes == 0) {
      apply_settings(vm, settings);
    } else {
      if (!settings.environment.empty() || !settings.path.empty())
        TRY(call_embedding(vm, "configure"_s, &settings));
    }
    forget_entries(vm);
    return {};
  });
  ledger().reset_peak(Resource::Memory);
  if (settings.memory_limit == 0) return;
  // The modules lie thinly over their pages, so the cap on pages needs the larger allowance.
  session_->arena.set_limit(saturating_add(settings.memory_limit, session_->preloaded_pages));
  ledger().set_limit(Resource::Memory,
                     saturating_add(settings.memory_limit, session_->preloaded_bytes));
}

std::optional<CallError> Returned::error() && {
  if (!ending.error) return std::nullopt;
  constexpr CallStatus kStatuses[] = {CallStatus::kError, CallStatus::kError, CallStatus::kMemory,
                                      CallStatus::kCpu,   CallStatus::kTime,  CallStatus::kOutput};
  Ending::Error& error = *ending.error;
  return CallError{kStatuses[static_cast<size_t>(ending.status)], std::move(error.type),
                   std::move(error.base), std::move(error.message), std::move(error.traceback)};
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
