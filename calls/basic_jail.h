// BasicJail: the calls that an in-process jail and a pooled one share.
#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <string_view>

#include "calls/call.h"
#include "calls/convert.h"
#include "calls/host_objects.h"

namespace stockade {

class JailCore;

template <class T>
using Expected = std::expected<T, CallError>;

// A callable in a jail. What it prints is dropped unless the options give it somewhere to go.
class Function {
 public:
  // False if compiling failed. Each call then gives that error.
  explicit operator bool() const { return handle_.has_value(); }
  const CallError& error() const { return handle_.error(); }

  template <class Result = void, class... Arguments>
  Expected<Result> call(const CallLimits& limits, const Arguments&... arguments) const {
    return call_with<Result>({.limits = limits}, arguments...);
  }
  template <class Result = void, class... Arguments>
  Expected<Result> call_with(const CallOptions& options, const Arguments&... arguments) const;

 private:
  friend class BasicJail;
  struct Handle;

  explicit Function(Expected<std::shared_ptr<const Handle>> handle) : handle_(std::move(handle)) {}
  Turn call_encoded(std::string_view operands, const CallOptions& options, bool wants_value) const;

  Expected<std::shared_ptr<const Handle>> handle_;
};

// The value of a turn as a T. One that does not convert is a TypeError.
template <class T>
Expected<T> value_as(Turn turn) {
  static_assert(!std::same_as<T, std::string_view>, "the view would outlive the turn");
  if (turn.error) return std::unexpected(*std::move(turn.error));
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    try {
      return from_encoded<T>(turn.value);
    } catch (const std::runtime_error& error) {
      return std::unexpected(CallError{CallStatus::kError, "TypeError", "TypeError", error.what()});
    }
  }
}

class BasicJail {
 public:
  BasicJail(BasicJail&&) noexcept = default;
  BasicJail& operator=(BasicJail&& other) noexcept;
  virtual ~BasicJail();

  // Binds `inputs`, an encoded dict or nothing, and runs `code` in `__main__`, whose names last.
  // The value is that of a final expression. `await` may stand at the top level.
  Turn run(std::string_view code, std::string_view inputs = {}, const CallOptions& options = {});
  template <class T = void>
  Expected<T> evaluate(std::string_view code, const CallLimits& limits = {}) {
    return value_as<T>(run(code, {}, {.limits = limits, .wants_value = !std::is_void_v<T>}));
  }

  // Runs `source` and gives its final expression, or else the last function that it defines.
  Function compile(std::string_view source, const CallLimits& limits = {});

  // Binds `name` to a host function, whose parameters and result are as in convert.h.
  template <class Callback>
  Expected<void> define(std::string_view name, Callback callback) {
    return define_encoded(name, adapt(std::string(name), std::function(std::move(callback))));
  }
  // The same for one that reads its own operands, and may defer its answer.
  using HostFunction = std::function<Answer(HostRequest&)>;
  Expected<void> define_encoded(std::string_view name, HostFunction function);

  // Acts on the object of a guest reference. A coroutine that a call gives is run to its end.
  Turn operate(Action action, uint64_t id, std::string_view operands,
               const CallOptions& options = {});
  // Each guest reference that is decoded has an id of its own, which keeps its object alive until
  // this is called. It never waits, and is safe from any thread at any time.
  void release(uint64_t id);

  // Ends the running call, if there is one, as kCancelled. Safe from any thread.
  void cancel();
  // Cancels any running call and ends the jail. Later calls end as kCrashed. It never waits, and is
  // safe from any thread and more than once.
  void close();
  bool is_alive() const;

  // Summed over the jail's life.
  Usage usage() const;

 protected:
  explicit BasicJail(std::shared_ptr<JailCore> core) : core_(std::move(core)) {}
  JailCore& core() const { return *core_; }

 private:
  // Throws ConversionError unless the call has just `count` positional arguments.
  static void begin_arguments(TypedReader& operands, size_t count);

  template <class Result, class... Parameters>
  static HostFunction adapt(std::string name, std::function<Result(Parameters...)> callback) {
    return [name = std::move(name), callback = std::move(callback)](HostRequest& request) {
      std::optional<std::tuple<std::decay_t<Parameters>...>> arguments;
      try {
        TypedReader operands(request.operands);
        begin_arguments(operands, sizeof...(Parameters));
        arguments = {
            std::tuple<std::decay_t<Parameters>...>{operands.read<std::decay_t<Parameters>>()...}};
      } catch (const std::runtime_error& error) {
        return Answer::error("TypeError", name + "(): " + error.what());
      }
      if constexpr (std::is_void_v<Result>) {
        std::apply(callback, *std::move(arguments));
        return Answer::of(to_encoded(nullptr));
      } else {
        return Answer::of(to_encoded(std::apply(callback, *std::move(arguments))));
      }
    };
  }

  std::shared_ptr<JailCore> core_;
};

template <class Result, class... Arguments>
Expected<Result> Function::call_with(const CallOptions& options,
                                     const Arguments&... arguments) const {
  wire::StringWriter operands;
  operands.begin(wire::Tag::kTuple, 1 + sizeof...(Arguments));
  operands.none();
  (write_value(operands, arguments), ...);
  return value_as<Result>(call_encoded(operands.view(), options, !std::is_void_v<Result>));
}

}  // namespace stockade
