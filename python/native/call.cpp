// The host's side of a jail's requests.
#include "python/native/call.h"

#include <nanobind/stl/string.h>

#include <utility>

#include "python/native/values.h"
#include "wire/reader.h"

namespace stockade::python {
namespace {

thread_local Call* innermost = nullptr;

Answer answer_of_error(nb::handle host, const nb::python_error& error) {
  const nb::object parts = host.attr("describe")(error.value());
  const auto part = [&](int index) { return std::string(view_of(nb::bytes(parts[index]))); };
  return Answer::error(part(0), part(1), part(2));
}

Answer answer_of_value(nb::handle host, uint64_t id, nb::handle value) {
  try {
    return Answer::of(encode(value, host, Others::kRefused));
  } catch (const Unsendable& failure) {
    return Answer::error("TypeError",
                         failure.message(nb::cast<std::string>(host.attr("subject")(id))));
  }
}

}  // namespace

void Reply::send(nb::handle host, nb::handle produce) {
  Answer answer;
  try {
    answer = answer_of_value(host, id_, produce());
  } catch (const nb::python_error& error) {
    answer = answer_of_error(host, error);
  }
  const Unlocked unlocked;
  completion_(std::move(answer));
}

void Call::run(const std::function<void()>& work) {
  Call* outer = std::exchange(innermost, this);
  {
    Unlocked unlocked;
    unlocked_ = &unlocked;
    try {
      work();
    } catch (const std::exception&) {
      if (!failure_) failure_ = std::current_exception();
    }
  }
  innermost = outer;
  if (failure_) std::rethrow_exception(failure_);
}

void Call::enter_python(const auto& work) {
  unlocked_->with_gil([&] {
    try {
      work();
    } catch (const std::exception&) {
      if (!failure_) failure_ = std::current_exception();
    }
  });
  if (failure_ && abort_) abort_();
}

bool Call::keep_waiting() {
  enter_python([] {
    if (PyErr_CheckSignals() != 0) nb::raise_python_error();
  });
  return !failure_ && (stop_ == nullptr || !stop_->source.stop_requested());
}

std::function<void(std::string_view)> Call::sink(nb::handle write) {
  return [this, write](std::string_view piece) {
    if (!failure_) enter_python([&] { write(bytes_of(piece)); });
  };
}

Answer Call::answer(HostRequest& request) {
  static const nb::handle operate = checked(PyUnicode_InternFromString("operate")).release();
  try {
    const Operands operands = decode_operands(request.operands, host_);
    const nb::object result = host_.attr(operate)(std::to_underlying(request.action), request.id,
                                                  operands.values, operands.is_vast);
    if (nb::isinstance<Pending>(result)) return defer(request, nb::cast<Pending>(result).ticket);
    return answer_of_value(host_, request.id, result);
  } catch (const wire::Malformed& error) {
    return Answer::error("ValueError", std::string("the host cannot take this: ") + error.what());
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;
    return answer_of_error(host_, error);
  }
}

Answer Call::defer(HostRequest& request, uint64_t ticket) {
  Completion completion = request.defer([ticket] {
    Call* call = innermost;
    if (call != nullptr) call->enter_python([&] { call->host_.attr("abandon")(ticket); });
  });
  host_.attr("start")(ticket, Reply(std::move(completion), request.id));
  return Answer::pending();
}

class Call::Objects final : public HostObjects {
 public:
  Answer operate(HostRequest& request) override {
    Call* call = innermost;
    std::optional<Answer> answer;
    if (call != nullptr && !call->failure_) {
      call->enter_python([&] { answer = call->answer(request); });
    }
    return answer ? std::move(*answer) : Answer::error("RuntimeError", "the call was cancelled");
  }

  void release(uint64_t id, uint64_t count) override {
    Call* call = innermost;
    if (call != nullptr) call->enter_python([&] { call->host_.attr("release")(id, count); });
  }
};

std::shared_ptr<HostObjects> Call::objects() { return std::make_shared<Objects>(); }

}  // namespace stockade::python
