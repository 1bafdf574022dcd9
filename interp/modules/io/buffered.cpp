#include "interp/modules/io/buffered.h"

#include "interp/modules/io/host_calls.h"

namespace stockade::py {
namespace {

struct HeldOutput {
  Buffered* files;
  Buffered* standard_streams;
};

class BusyScope {
 public:
  explicit BusyScope(Buffered& stream) : stream_(stream) { stream_.is_busy = true; }
  BusyScope(const BusyScope&) = delete;
  ~BusyScope() { stream_.is_busy = false; }

 private:
  Buffered& stream_;
};

ByteView held_by(const Buffered& stream) {
  return stream.output.first(stream.output_end).from(stream.output_start);
}

void note_written(Buffered& stream, size_t count) {
  stream.output_start += count;
  if (stream.output_start == stream.output_end) stream.output_start = stream.output_end = 0;
}

// What the Host refuses stays in the stream, whose own flush() or close() then reports it.
void flush_list(Vm& vm, Buffered*& list) {
  Buffered* interrupted = nullptr;
  while (Buffered* stream = list) {
    list = stream->next_listed;
    int64_t written = 1;
    while (written > 0 && stream->output_end != 0 && stream->has_open_file()) {
      written = vm.host->write(stream->file->fd, held_by(*stream));
      if (written > 0) note_written(*stream, static_cast<size_t>(written));
    }
    // What is past the output limit must not come out in the jail's next run.
    if (written == -EINTR && (vm.interrupt.pending() & Interrupt::kOutput) != 0) {
      note_written(*stream, held_by(*stream).size());
    }
    stream->is_listed = written == -EINTR && stream->output_end != 0;
    stream->next_listed = stream->is_listed ? interrupted : nullptr;
    if (stream->is_listed) interrupted = stream;
  }
  list = interrupted;
}

void enlist(Vm& vm, Buffered& stream) {
  if (stream.is_listed || stream.file == nullptr) return;
  auto& held = vm.state<HeldOutput>();
  Buffered*& list = stream.file->is_standard ? held.standard_streams : held.files;
  stream.next_listed = list;
  stream.is_listed = true;
  list = &stream;
}

Result<size_t> checked_count(Vm& vm, Value count, size_t most, const char* method) {
  int64_t number = TRY(to_index(vm, count, &exc::ValueError));
  if (number >= 0 && static_cast<size_t>(number) <= most) return static_cast<size_t>(number);
  return raise(vm, exc::OSError,
               "raw {}() returned invalid length {} (should have been between 0 and {})", method,
               number, most);
}

Result<size_t> write_once(Vm& vm, Buffered& self, ByteView bytes) {
  if (self.file != nullptr)
    return static_cast<size_t>(TRY(checked(vm, write_descriptor(vm, self.file->fd, bytes))));
  Value count = TRY(self.call_raw(vm, "write"_s, {Bytes::of(vm, bytes)}));
  if (!count.is_none()) return checked_count(vm, count, bytes.size(), "write");
  return raise_with(
      vm, exc::BlockingIOError,
      {Value::small(EAGAIN), "write could not complete without blocking"_s, Value::small(0)});
}

}  // namespace

Buffered* Buffered::over(Vm& vm, Type& type, RawFile& file, size_t capacity) {
  auto* stream = static_cast<Buffered*>(vm.heap.allocate(sizeof(Buffered), Contents::Pointers));
  stream->shape = &type.root;
  stream->owner = vm.jail_id;
  stream->raw = stream->file = &file;
  stream->capacity = capacity;
  return stream;
}

Buffered* Buffered::from(Value value) {
  const Type* layout = type_of(value).layout;
  if (layout != &reader_klass && layout != &writer_klass && layout != &random_klass) return nullptr;
  return static_cast<Buffered*>(value.as_object());
}

Status Buffered::check_attached(Vm& vm) const {
  if (raw) return {};
  return raise(
      vm, exc::ValueError,
      is_detached ? "raw stream has been detached" : "I/O operation on uninitialized object");
}

Status Buffered::check_ready(Vm& vm, const char* closed) const {
  if (has_open_file() && !is_busy) return {};
  TRY(check_attached(vm));
  if (TRY(stream_is_closed(vm, raw))) return raise(vm, exc::ValueError, closed);
  if (is_busy) return raise(vm, exc::RuntimeError, "reentrant call inside {}", TRY(repr(vm, this)));
  return check_attached(vm);
}

Result<Value> Buffered::call_raw(Vm& vm, Str* name, Values args) {
  ENTER_RECURSION(vm, " in a stream");
  TRY(check_attached(vm));
  BusyScope busy(*this);
  return call_method(vm, raw, name, args);
}

Result<int64_t> Buffered::seek_raw(Vm& vm, Value offset, int whence) {
  Value result = TRY(call_raw(vm, "seek"_s, {offset, Value::small(whence)}));
  int64_t position = TRY(to_index(vm, result, &exc::ValueError));
  if (position < 0)
    return raise(vm, exc::OSError, "Raw stream returned invalid position {}", position);
  return position;
}

Status Buffered::rewind(Vm& vm) {
  if (!unread.empty())
    TRY(seek_raw(vm, make_int(vm, -static_cast<int64_t>(unread.size())), SEEK_CUR));
  unread = {};
  return {};
}

Status Buffered::drain(Vm& vm) {
  while (output_end != 0) {
    size_t written = TRY(write_once(vm, *this, held_by(*this)));
    // The __index__ of a raw stream's answer may have flushed it.
    note_written(*this, smaller(written, held_by(*this).size()));
  }
  return {};
}

Status Buffered::write_slowly(Vm& vm, ByteView bytes) {
  constexpr size_t kFirstSize = 512;
  TRY(rewind(vm));
  if (output_end + bytes.size() > capacity) TRY(drain(vm));
  while (bytes.size() > capacity) bytes = bytes.from(TRY(write_once(vm, *this, bytes)));

  size_t end = output_end + bytes.size();
  if (end > output.size()) {
    size_t size = smaller(kFirstSize + 4 * end, capacity);
    Span<uint8_t> larger = allocate_array<uint8_t>(vm, size > end ? size : end);
    copy_bytes(vm, larger.data(), output.data(), output_end);
    output = larger;
  }
  enlist(vm, *this);
  copy_bytes(vm, output.from(output_end).data(), bytes.data(), bytes.size());
  output_end = end;
  return {};
}

Result<bool> Buffered::fill(Vm& vm) {
  if (!unread.empty()) return true;
  TRY(drain(vm));
  if (file == nullptr) {
    ByteArray* space = ByteArray::of(vm, {});
    TRY(space->resize(vm, capacity));
    Value count = TRY(call_raw(vm, "readinto"_s, {TRY(make_memory_view(vm, space))}));
    if (count.is_none()) return false;
    input = TRY(get_buffer(vm, space)).bytes;
    Span<uint8_t> filled = input;
    unread = filled.first(TRY(checked_count(vm, count, filled.size(), "readinto")));
    return true;
  }
  bool was_full = unread.end() == input.end();
  if (was_full && input.size() < capacity)
    input = allocate_array<uint8_t>(
        vm, input.empty() ? smaller(kDefaultBufferSize, capacity) : capacity);
  unread = input.first(static_cast<size_t>(TRY(checked(vm, read_descriptor(vm, file->fd, input)))));
  return true;
}

void flush_written_files(Vm& vm) {
  if (auto* held = vm.existing_state<HeldOutput>()) flush_list(vm, held->files);
}

void flush_standard_streams(Vm& vm) {
  if (auto* held = vm.existing_state<HeldOutput>()) flush_list(vm, held->standard_streams);
}

}  // namespace stockade::py
