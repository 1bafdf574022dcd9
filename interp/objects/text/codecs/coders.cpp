#include "interp/objects/text/codecs/coders.h"

#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

using DecodeError = UnicodeErrorObject<exc::UnicodeDecodeError>;
using EncodeError = UnicodeErrorObject<exc::UnicodeEncodeError>;

template <class Error>
void relocate(Error& error, size_t start, size_t end, Str* reason) {
  error.start = static_cast<int64_t>(start);
  error.end = static_cast<int64_t>(end);
  error.reason = reason;
}

Result<size_t> resume_position(Vm& vm, Value given, size_t length) {
  int64_t position = TRY(to_int64_argument(vm, given));
  if (position < 0) position += static_cast<int64_t>(length);
  if (static_cast<size_t>(position) <= length) return position;
  return raise(vm, exc::IndexError, "position {} from error handler out of bounds", position);
}

}  // namespace

Status ErrorHandler::describe(Vm& vm, Type& type, const char* encoding, Value object, size_t start,
                              size_t end, const char* reason) {
  Str* why = Str::from(vm, reason);
  if (exception_ == nullptr) {
    exception_ = as<Exception>(
        TRY(py::call(vm, type,
                     {Str::from(vm, encoding), object, Value::small(static_cast<int64_t>(start)),
                      Value::small(static_cast<int64_t>(end)), why})));
  } else if (auto* error = try_as<DecodeError>(exception_)) {
    relocate(*error, start, end, why);
  } else {
    relocate(*as<EncodeError>(exception_), start, end, why);
  }
  return {};
}

Result<Tuple*> ErrorHandler::call(Vm& vm, const char* complaint) {
  if (is("strict")) return raise(vm, exception_);
  if (!function_) function_ = TRY(lookup_error_handler(vm, *errors_));
  auto* answer = try_as<Tuple>(TRY(py::call(vm, function_, {exception_})));
  if (answer == nullptr || answer->size() != 2) return raise(vm, exc::TypeError, complaint);
  return answer;
}

bool Decoder::recover_natively(size_t count) {
  if (handler_.is("replace")) {
    out.add(unicode::kReplacement);
  } else if (handler_.is("surrogateescape") && count == 1 && input[at] > kAsciiCeiling) {
    out.add(char32_t{0xDC00} + input[at]);
  } else if (!handler_.is("ignore")) {
    return false;
  }
  at += count;
  return true;
}

Status Decoder::fail(size_t count, const char* reason) {
  vm.poll();
  if (recover_natively(count)) return {};
  Value object = handler_.exception() == nullptr ? Bytes::of(vm, input) : Value();
  TRY(handler_.describe(vm, exc::UnicodeDecodeError, encoding_, object, at, at + count, reason));
  const char* complaint = "decoding error handler must return (str, int) tuple";
  Tuple* answer = TRY(handler_.call(vm, complaint));
  if (!is<Str>(answer->at(0))) return raise(vm, exc::TypeError, complaint);
  object = as<DecodeError>(handler_.exception())->object;
  if (!object) return raise(vm, exc::TypeError, "object attribute not set");
  if (!is<Bytes>(object)) return raise(vm, exc::TypeError, "object attribute must be bytes");
  input = as<Bytes>(object)->bytes();
  at = TRY(resume_position(vm, answer->at(1), input.size()));
  out.add(as<Str>(answer->at(0)));
  return {};
}

Result<Bytes*> Encoder::run() {
  out_.reserve(vm_, out_.size() + text_.length() * rules_.unit);
  for (size_t at = 0; at < text_.length(); vm_.poll())
    at = TRY(put(text_.at(at))) ? at + 1 : TRY(recover(at));
  return Bytes::of(vm_, out_.view());
}

Result<bool> Encoder::can_put(char32_t character) {
  size_t size = out_.size();
  bool written = TRY(put(character));
  out_.truncate(size);
  return written;
}

Result<size_t> Encoder::recover(size_t start) {
  if (handler_.is("ignore")) return start + 1;
  if (handler_.is("replace") && TRY(put('?'))) return start + 1;
  if (char32_t c = text_.at(start);
      handler_.is("surrogateescape") && rules_.unit == 1 && c >= 0xDC80 && c <= 0xDCFF) {
    out_.push(vm_, static_cast<uint8_t>(c));
    return start + 1;
  }
  size_t end = start + 1;
  for (; rules_.unit == 1 && end < text_.length() && !TRY(can_put(text_.at(end))); ++end)
    vm_.poll();
  auto describe = [&] {
    return handler_.describe(vm_, exc::UnicodeEncodeError, rules_.encoding, text_, start, end,
                             rules_.reason);
  };
  TRY(describe());
  const char* complaint = "encoding error handler must return (str/bytes, int) tuple";
  Tuple* answer = TRY(handler_.call(vm_, complaint));
  if (!is<Str>(answer->at(0)) && !is<Bytes>(answer->at(0)))
    return raise(vm_, exc::TypeError, complaint);
  size_t position = TRY(resume_position(vm_, answer->at(1), text_.length()));
  if (TRY(put_replacement(answer->at(0)))) return position;
  TRY(describe());
  return raise(vm_, handler_.exception());
}

Result<bool> Encoder::put_replacement(Value replacement) {
  if (auto* bytes = try_as<Bytes>(replacement)) {
    out_.append(vm_, bytes->bytes());
    return bytes->size() % rules_.unit == 0;
  }
  const Str& text = *as<Str>(replacement);
  if (ceiling_of(text) > rules_.replacement_ceiling) return false;
  for (size_t i = 0; i < text.length(); ++i) {
    if (!TRY(put(text.at(i)))) return false;
    vm_.poll();
  }
  return true;
}

}  // namespace stockade::py
