// print(), input(), and the conveniences that `site` gives a person at a prompt.
#include "interp/modules/io/host_calls.h"
#include "interp/modules/io/standard_streams.h"
#include "interp/modules/io/text_file.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/module.h"
#include "interp/objects/ownership.h"

namespace stockade::py {
namespace {

Result<Value> required_stream(Vm& vm, const char* function, Str* name) {
  Value stream = TRY(sys_attribute(vm, name));
  if (stream && &type_of(stream) == &outside_type) return raise_outside(vm);
  if (stream && !stream.is_none()) return stream;
  return raise(vm, exc::RuntimeError, "{}: lost sys.{}", function, name);
}

struct PrintOptions {
  Str* separator = " "_s;
  Str* end = "\n"_s;
  Value file = kNone;
  bool flushes = false;

  Status set(Vm& vm, Str& name, Value value) {
    bool is_end = name.equals("end");
    if (is_end || name.equals("sep")) {
      if (value.is_none()) return {};
      if (!is<Str>(value))
        return raise(vm, exc::TypeError, "{} must be None or a string, not {}", name,
                     type_of(value));
      (is_end ? end : separator) = as<Str>(value);
    } else if (name.equals("file")) {
      file = value;
    } else if (name.equals("flush")) {
      flushes = TRY(is_true(vm, value));
    } else {
      return raise(vm, exc::TypeError, "'{}' is an invalid keyword argument for print()", name);
    }
    return {};
  }
};

Status builtin_print(Vm& vm, Args args) {
  if (vm.watches_lifetimes) [[unlikely]]
    collect_promptly(vm);
  PrintOptions options;
  for (size_t i = 0; i < args.keyword_count(); ++i)
    TRY(options.set(vm, *as<Str>(args.keywords->at(i)), args.keyword_values()[i]));
  Value file = options.file.is_none() ? TRY(sys_attribute(vm, "stdout"_s)) : options.file;
  if (!file) return raise(vm, exc::RuntimeError, "lost sys.stdout");
  if (file.is_none()) return {};
  for (size_t i = 0; i < args.count; ++i) {
    vm.poll_at(i);
    if (i != 0) TRY(write_text(vm, file, options.separator));
    TRY(write_text(vm, file, is_exact<Str>(args[i]) ? as<Str>(args[i]) : TRY(str(vm, args[i]))));
  }
  TRY(write_text(vm, file, options.end));
  if (options.flushes) TRY(call_method(vm, file, "flush"_s));
  return {};
}

// A line that a person edits; the empty Value if the Host has no editor.
Result<Value> edited_line(Vm& vm, Str& prompt) {
  Span<uint8_t> line = allocate_array<uint8_t>(vm, Host::kPreferredTransfer);
  std::string_view shown = prompt.printable_utf8(vm);
  flush_standard_streams(vm);
  int64_t length = until_done(vm, [&] { return vm.host->read_line(shown, line); });
  if (length == Host::kRefused) return Value();
  return decode(vm, line.first(static_cast<size_t>(TRY(checked(vm, length)))), nullptr,
                "surrogateescape"_s);
}

struct Console {
  bool is_known;
  bool is_terminal;
};

bool is_at_terminal(Vm& vm, Value in, Value out) {
  if (!is_standard_stream(vm, in, 0) || !is_standard_stream(vm, out, 1)) return false;
  auto& console = vm.state<Console>();
  if (!console.is_known) console = {true, vm.host->isatty(0) && vm.host->isatty(1)};
  return console.is_terminal;
}

Result<Value> builtin_input(Vm& vm, Optional<Value> given_prompt) {
  Value in = TRY(required_stream(vm, "input()", "stdin"_s));
  Value out = TRY(required_stream(vm, "input()", "stdout"_s));
  TRY(required_stream(vm, "input()", "stderr"_s));
  Str* prompt = given_prompt.given ? TRY(str(vm, given_prompt.value)) : &empty_str;
  Value line = is_at_terminal(vm, in, out) ? TRY(edited_line(vm, *prompt)) : Value();
  if (!line) {
    if (given_prompt.given) TRY(write_text(vm, out, prompt));
    // The standard output is flushed anyway whenever reading has to wait.
    if (!is_standard_stream(vm, out, 1) && call_method(vm, out, "flush"_s).failed())
      take_raised(vm);
    line = TRY(call_method(vm, in, "readline"_s));
  }
  auto* text = try_as<Str>(line);
  if (text == nullptr) return raise(vm, exc::TypeError, "object.readline() returned non-string");
  if (text->length() == 0) return raise(vm, exc::EOFError, "EOF when reading a line");
  return text->at(text->length() - 1) == '\n' ? text->substring(vm, 0, text->length() - 1) : text;
}

// A builtin whose repr tells a person something.
struct Prompter : Object {
  static Type klass;

  const char* text;
  Result<Value> (*run)(Vm&, Prompter&, const Args&);
};

Str* prompter_repr(Vm& vm, Prompter& self) { return Str::from(vm, self.text); }
Result<Value> prompter_call(Vm& vm, Prompter& self, Args args) { return self.run(vm, self, args); }

Result<Value> run_exit(Vm& vm, Prompter&, const Args& args) {
  return raise_with(vm, exc::SystemExit, {args.all().empty() ? kNone : args.all()[0]});
}

Result<Value> run_help(Vm& vm, Prompter&, const Args& args) {
  return call_with(vm, TRY(import_from(vm, "pydoc"_s, "help"_s)), args);
}

Result<Value> run_notice(Vm& vm, Prompter& self, const Args&) {
  Value text = prompter_repr(vm, self);
  return to_result(vm, builtin_print(vm, {&text, 1}));
}

constexpr Member kPrompterMembers[] = {method<prompter_repr>("__repr__"),
                                       method<prompter_call>("__call__")};
Type Prompter::klass{{.name = "_sitebuiltins.Prompter",
                      .layout = layout_of<Prompter>(),
                      .members = kPrompterMembers}};

Status initialize(Vm& vm, Module& module) {
  auto add = [&](const char* name, auto run, const char* text) {
    auto* prompter = make<Prompter>(vm);
    prompter->text = text;
    prompter->run = run;
    module.add(vm, name, prompter);
  };
  add("exit", run_exit, "Use exit() or Ctrl-D (i.e. EOF) to exit");
  add("quit", run_exit, "Use quit() or Ctrl-D (i.e. EOF) to exit");
  add("help", run_help, "Type help() for interactive help, or help(object) for help about object.");
  add("copyright", run_notice,
      "Stockade's Python library is copyright the Python Software Foundation.");
  add("credits", run_notice, "Thanks to everyone who made Python and its library.");
  add("license", run_notice,
      "For the Python library's licence, see https://docs.python.org/3.11/license.html");
  return {};
}

constexpr Member kFunctions[] = {
    function<builtin_print>("print").documented(
        "Write the values to a stream, sys.stdout by default."),
    function<builtin_input>("input").documented("Read a line from sys.stdin, without its newline."),
};

const NativeModule kPart{"builtins", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
