// Binds Pool and Jail. Whatever may wait does so without the GIL.
#include "sandbox/pool/jail.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "python/native/call.h"
#include "python/native/settings.h"
#include "python/native/values.h"
#include "sandbox/pool/pool.h"
#include "wire/reader.h"

namespace stockade::python {
namespace {

using sandbox::Jail;
using sandbox::JailSettings;
using sandbox::Mount;
using sandbox::Pool;

// The options of one call, where any is set.
struct Options {
  CallLimits limits;
  nb::object input;
  nb::object on_output;
  nb::object on_error_output;
};

struct DecodedTurn {
  Turn turn;
  nb::object value = nb::none();
};

CallLimits call_limits(nb::handle cpu, nb::handle time, nb::handle output, nb::handle max_calls) {
  return {duration_of("cpu", cpu), duration_of("time", time), size_of("output", output),
          count_of("max_calls", max_calls)};
}

Mount mount_of(nb::handle guest, nb::handle given) {
  if (!PyTuple_Check(given.ptr()) && !PyList_Check(given.ptr())) {
    return {path_of(given), path_of(guest)};
  }
  const std::string mode = nb::len(given) == 2 ? nb::str(nb::object(given[1])).c_str() : "";
  if (mode != "ro" && mode != "rw" && mode != "overlay") {
    throw std::invalid_argument(std::string("mounts: ") + nb::repr(given).c_str() +
                                " is not a path and one of 'ro', 'rw' and 'overlay'");
  }
  using enum Mount::Mode;
  return {path_of(given[0]), path_of(guest),
          mode == "ro" ? kReadOnly : (mode == "rw" ? kReadWrite : kOverlay)};
}

void make_settings(JailSettings* place, nb::handle memory, nb::handle cpu, nb::handle time,
                   nb::handle cpu_per_call, nb::handle time_per_call, nb::handle output,
                   nb::handle max_calls, nb::handle value_limit, nb::handle file_limit,
                   nb::handle mounts, nb::handle env, nb::handle path) {
  JailSettings settings{.environment = environment_of(env),
                        .search_path = paths_of("path", path),
                        .objects = Call::objects()};
  JailLimits& limits = settings.limits;
  limits.memory_bytes = size_of("memory", memory).value_or(limits.memory_bytes);
  limits.cpu = duration_of("cpu", cpu);
  limits.time = duration_of("time", time);
  limits.per_call = {duration_of("cpu_per_call", cpu_per_call),
                     duration_of("time_per_call", time_per_call), size_of("output", output),
                     count_of("max_calls", max_calls)};
  limits.value_bytes = size_of("value_limit", value_limit).value_or(limits.value_bytes);
  settings.file_bytes = size_of("file_limit", file_limit).value_or(settings.file_bytes);
  if (!mounts.is_none()) {
    for (const nb::handle item : mounts.attr("items")()) {
      settings.mounts.push_back(mount_of(item[0], item[1]));
    }
  }
  new (place) JailSettings(std::move(settings));
}

void make_pool(Pool* place, nb::handle worker, nb::handle max_workers, nb::handle wait,
               nb::handle ready_workers, nb::handle jails_per_worker) {
  sandbox::PoolSettings settings{.worker = path_of(worker), .wait = duration_of("wait", wait)};
  settings.max_workers = count_of("max_workers", max_workers).value_or(0);
  settings.ready_workers =
      count_of("ready_workers", ready_workers).value_or(settings.ready_workers);
  settings.jails_per_worker = count_of("jails_per_worker", jails_per_worker).value_or(1);
  if (settings.jails_per_worker == 0) {
    throw std::invalid_argument("jails_per_worker: it must be at least 1");
  }
  const Unlocked unlocked;
  new (place) Pool(std::move(settings));
}

Jail open_jail(Pool& pool, const JailSettings& settings, const Stop* stop) {
  std::optional<Jail> jail;
  Call call({}, stop);
  call.run([&] { jail = pool.jail(settings, [&] { return call.keep_waiting(); }); });
  return std::move(jail).value();
}

std::string encode_argument(const char* subject, nb::handle value, nb::handle host) {
  try {
    return encode(value, host, Others::kHeld);
  } catch (const Unsendable& failure) {
    throw nb::value_error(failure.message(subject).c_str());
  }
}

void decode_value(DecodedTurn& result, nb::handle host) {
  const auto refuse = [&](const char* why) {
    result.turn.error = {.status = CallStatus::kOutput,
                         .type = "OutputLimitError",
                         .message = std::string("the host cannot take the value: ") + why};
  };
  try {
    result.value = decode_result(std::exchange(result.turn.value, {}), host);
  } catch (const wire::Malformed& error) {
    refuse(error.what());
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;
    refuse(nb::repr(error.value()).c_str());
  }
}

DecodedTurn take_turn(Jail& jail, nb::handle host, const Options* given, const Stop* stop,
                      bool wants_text, const auto& act) {
  Call call(host, stop, [&jail] { jail.cancel(); });
  CallOptions options{.wants_text = wants_text,
                      .keep_waiting = [&call] { return call.keep_waiting(); }};
  if (stop != nullptr) options.stop = stop->source.get_token();
  if (given != nullptr) {
    options.limits = given->limits;
    if (!given->input.is_none()) options.input = view_of(nb::cast<nb::bytes>(given->input));
    if (!given->on_output.is_none()) options.on_output = call.sink(given->on_output);
    if (!given->on_error_output.is_none())
      options.on_error_output = call.sink(given->on_error_output);
  }
  DecodedTurn result;
  const auto work = [&] { result.turn = act(options); };
  call.run(std::ref(work));
  if (!result.turn.value.empty()) decode_value(result, host);
  return result;
}

DecodedTurn run(Jail& jail, nb::handle host, std::string_view code, nb::handle inputs,
                const Options* given, const Stop* stop, bool wants_text) {
  const std::string encoded = inputs.is_none() ? "" : encode_argument("inputs", inputs, host);
  return take_turn(jail, host, given, stop, wants_text,
                   [&](const CallOptions& options) { return jail.run(code, encoded, options); });
}

DecodedTurn operate(Jail& jail, nb::handle host, uint8_t action, uint64_t id,
                    const nb::tuple& operands, const Options* given, const Stop* stop) {
  const std::string encoded = encode_argument("operands", operands, host);
  return take_turn(jail, host, given, stop, false, [&](const CallOptions& options) {
    return jail.operate(Action{action}, id, encoded, options);
  });
}

nb::tuple fields_of(const Usage& usage) {
  return nb::make_tuple(seconds_of(usage.cpu), seconds_of(usage.time), usage.peak_memory_bytes,
                        usage.host_calls);
}

const char* name_of(CallStatus status) {
  constexpr std::array kNames{"ok",     "error", "memory",    "cpu",    "wall",
                              "output", "calls", "cancelled", "crashed"};
  return kNames.at(std::to_underlying(status));
}

nb::object failure_of(const DecodedTurn& self) {
  const std::optional<CallError>& error = self.turn.error;
  if (!error) return nb::none();
  return nb::make_tuple(name_of(error->status), lenient_text(error->type),
                        lenient_text(error->base), lenient_text(error->message),
                        lenient_text(error->traceback));
}

auto unlocked(const auto& work) {
  const Unlocked unlocked;
  return work();
}

void bind_files(nb::class_<Jail>& jail) {
  jail.def("read_file", [](Jail& self, const nb::bytes& path) {
    return bytes_of(unlocked([&] { return self.read_file(view_of(path)); }));
  });
  jail.def("write_file", [](Jail& self, const nb::bytes& path, const nb::bytes& content) {
    unlocked([&] { self.write_file(view_of(path), view_of(content)); });
  });
  jail.def("remove_file", [](Jail& self, const nb::bytes& path) {
    unlocked([&] { self.remove_file(view_of(path)); });
  });
  jail.def("list_files", [](Jail& self) {
    nb::list paths;
    for (const auto& path : unlocked([&] { return self.list_files(); }))
      paths.append(bytes_of(path));
    return paths;
  });
}

}  // namespace

void bind_jail(nb::module_& module) {
  const auto any = nb::arg().none();
  const auto plain = nb::arg();
  const nb::call_guard<Unlocked> may_wait;

  nb::class_<JailSettings>(module, "Settings")
      .def("__init__", make_settings, any, any, any, any, any, any, any, any, any, any, any, any);

  nb::class_<Options>(module, "Options")
      .def(
          "__init__",
          [](Options* place, nb::handle cpu, nb::handle time, nb::handle output,
             nb::handle max_calls, nb::object input, nb::object on_output,
             nb::object on_error_output) {
            new (place) Options{call_limits(cpu, time, output, max_calls), std::move(input),
                                std::move(on_output), std::move(on_error_output)};
          },
          any, any, any, any, any, any, any);

  nb::class_<DecodedTurn>(module, "Turn")
      .def_ro("value", &DecodedTurn::value)
      .def_prop_ro("failure", failure_of)
      .def_prop_ro("text", [](const DecodedTurn& self) { return lenient_text(self.turn.text); })
      .def_prop_ro("stdout", [](const DecodedTurn& self) { return bytes_of(self.turn.output); })
      .def_prop_ro("stderr",
                   [](const DecodedTurn& self) { return bytes_of(self.turn.error_output); })
      .def_prop_ro("usage", [](const DecodedTurn& self) { return fields_of(self.turn.usage); })
      .def_prop_ro("killed", [](const DecodedTurn& self) { return self.turn.killed; });

  nb::class_<Jail> jail(module, "Jail");
  jail.def("run", run, plain, plain, any, any, any, plain)
      .def("operate", operate, plain, plain, plain, plain, any, any)
      .def("release", [](Jail& self, uint64_t id) { self.release(id); })
      .def(
          "cancel", [](Jail& self) { self.cancel(); }, may_wait)
      .def("close", &Jail::close, may_wait)
      .def("is_alive", &Jail::is_alive, may_wait)
      .def("process_id", &Jail::process_id, may_wait)
      .def("usage",
           [](const Jail& self) { return fields_of(unlocked([&] { return self.usage(); })); });
  bind_files(jail);

  nb::class_<Pool>(module, "Pool")
      .def("__init__", make_pool, plain, any, any, any, any)
      .def("jail", open_jail, plain, any)
      .def("close", &Pool::close, may_wait)
      .def("counts", [](const Pool& self) {
        const Pool::Counts counts = unlocked([&] { return self.counts(); });
        return nb::make_tuple(counts.open_jails, counts.ready_workers);
      });
}

}  // namespace stockade::python
