#include "interp/modules/pickle/input.h"

#include "interp/objects/text/search.h"

namespace stockade::py::pickle {

Raised Input::truncated() { return raise(vm_, unpickling_error, "pickle data was truncated"); }

Status Input::fill(Value method, Values arguments) {
  rest_ = TRY(get_buffer(vm_, TRY(call(vm_, method, arguments)))).bytes;
  return {};
}

Status Input::catch_up() {
  if (peeked_ == 0) return {};
  auto taken = static_cast<int64_t>(std::exchange(peeked_, 0) - rest_.size());
  rest_ = {};
  if (taken != 0) TRY(call(vm_, file_.read, {Value::small(taken)}));
  return {};
}

Result<bool> Input::fetch(size_t size) {
  constexpr int64_t kPeekSize = int64_t{128} * 1024;
  if (size > INT64_MAX)
    return raise(vm_, exc::OverflowError, "length exceeds system's maximum size of {} bytes",
                 INT64_MAX);
  if (!file_.read) return false;
  TRY(catch_up());
  if (file_.peek && size < kPeekSize) {
    if (fill(file_.peek, {Value::small(kPeekSize)}).failed()) {
      if (catch_raised(vm_, exc::NotImplementedError) == nullptr) return Raised{};
      file_.peek = {};
    } else if (size <= rest_.size()) {
      peeked_ = rest_.size();
      return true;
    }
  }
  TRY(fill(file_.read, {make_int(vm_, static_cast<int64_t>(size))}));
  return size <= rest_.size();
}

Result<ByteView> Input::take_line() {
  size_t length = find_char(vm_, rest_, '\n');
  if (length == kNotFound && file_.readline) {
    TRY(catch_up());
    TRY(fill(file_.readline, {}));
    length = find_char(vm_, rest_, '\n');
  }
  if (length == kNotFound) return truncated();
  return take_present(length + 1).first(length);
}

}  // namespace stockade::py::pickle
