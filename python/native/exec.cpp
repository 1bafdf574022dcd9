// Binds NativeProgram.
#include <nanobind/stl/string_view.h>

#include <csignal>

#include "python/native/call.h"
#include "python/native/settings.h"
#include "sandbox/native/native_program.h"

namespace stockade::python {
namespace {

using namespace sandbox;

void make_job(NativeJob* place, nb::handle arguments, nb::handle memory, nb::handle cpu,
              nb::handle time, nb::handle output, nb::handle file_limit, nb::handle env,
              nb::handle allow_read, nb::handle allow_write, nb::handle cwd, nb::handle processes,
              nb::handle stack) {
  NativeJob job{.arguments = paths_of("the command", arguments),
                .environment = environment_of(env),
                .readable = paths_of("allow_read", allow_read),
                .writable = paths_of("allow_write", allow_write),
                .working_folder = cwd.is_none() ? "" : path_of(cwd),
                .stack_bytes = size_of("stack", stack)};
  if (job.arguments.empty()) throw std::invalid_argument("the command is empty");
  Limits& limits = job.limits;
  limits.memory_bytes = size_of("memory", memory).value_or(limits.memory_bytes);
  limits.cpu = duration_of("cpu", cpu).value_or(limits.cpu);
  limits.time = duration_of("time", time).value_or(limits.time);
  limits.output_bytes = size_of("output", output).value_or(limits.output_bytes);
  job.file_bytes = size_of("file_limit", file_limit).value_or(job.file_bytes);
  job.processes = count_of("processes", processes).value_or(job.processes);
  new (place) NativeJob(std::move(job));
}

nb::tuple run_job(const NativeJob& job, nb::handle folder, const nb::bytes& input,
                  nb::handle on_output, nb::handle on_error_output, const Stop* stop) {
  std::optional<NativeProgram> program;
  const auto end_program = [&] { program->send_signal(SIGKILL); };
  Call call({}, stop, end_program);
  program.emplace(NativeSettings{.program_folder = path_of(folder),
                                 .input = std::string(view_of(input)),
                                 .output = call.sink(on_output),
                                 .error = call.sink(on_error_output),
                                 .on_signal = [&] {
                                   if (!call.keep_waiting()) throw std::runtime_error("cancelled");
                                 }});
  NativeOutcome outcome;
  call.run([&] {
    const std::stop_callback on_stop(stop != nullptr ? stop->source.get_token() : std::stop_token(),
                                     end_program);
    outcome = program->run(job);
  });
  const auto or_none = [](const std::optional<int>& number) {
    return number ? nb::cast(*number) : nb::none();
  };
  return nb::make_tuple(name_of(outcome.status), outcome.exit_code, or_none(outcome.signal),
                        outcome.killed,
                        outcome.error ? lenient_text(outcome.error->message) : nb::none(),
                        nb::make_tuple(seconds_of(outcome.cpu), seconds_of(outcome.wall),
                                       outcome.peak_memory_bytes, 0));
}

}  // namespace

void bind_exec(nb::module_& module) {
  const auto any = nb::arg().none();
  const auto plain = nb::arg();
  nb::class_<NativeJob>(module, "Program")
      .def("__init__", make_job, any, any, any, any, any, any, any, any, any, any, any, any)
      .def("run", run_job, plain, plain, plain, plain, any);
}

}  // namespace stockade::python
