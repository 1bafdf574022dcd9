#include "interp/vm/frame.h"

#include "interp/vm/frame_object.h"

namespace stockade::py {
namespace {

// The collector does not scan a chunk, only the live frames in it. The first frame follows.
struct Chunk {
  std::byte* outer_top;
  std::byte* outer_end;
  size_t bytes;
};

struct SpareChunk {
  Chunk* chunk;  // so that calls at a chunk's edge do not allocate
  size_t next_bytes;
};

constexpr size_t kFirstChunk = 1024;
constexpr size_t kLargestChunk = 32 << 10;

Chunk* chunk_started_by(Frame& frame) { return reinterpret_cast<Chunk*>(&frame) - 1; }

void leave_chunk(Vm& vm, Chunk* chunk) {
  vm.stack_top = chunk->outer_top;
  vm.stack_end = chunk->outer_end;
  vm.existing_root_state<SpareChunk>()->chunk = chunk;
}

}  // namespace

Reservation reserve_frame(Vm& vm, size_t bytes) {
  if (static_cast<size_t>(vm.stack_end - vm.stack_top) > bytes) [[likely]] {
    return {reinterpret_cast<Frame*>(vm.stack_top), 0};
  }
  SpareChunk& spare = vm.root_state<SpareChunk>();
  size_t needed = sizeof(Chunk) + bytes + Heap::kGranule;
  Chunk* chunk = spare.chunk;
  if (chunk == nullptr || chunk->bytes < needed) {
    size_t size = spare.next_bytes == 0 ? kFirstChunk : spare.next_bytes;
    spare.next_bytes = 8 * size < kLargestChunk ? 8 * size : kLargestChunk;
    if (size < needed) size = needed;
    chunk = static_cast<Chunk*>(vm.heap.allocate(size, Contents::Data));
    chunk->bytes = size;
  }
  spare.chunk = nullptr;
  chunk->outer_top = vm.stack_top;
  chunk->outer_end = vm.stack_end;
  vm.stack_top = reinterpret_cast<std::byte*>(chunk + 1);
  vm.stack_end = reinterpret_cast<std::byte*>(chunk) + chunk->bytes - sizeof(Value);
  return {reinterpret_cast<Frame*>(vm.stack_top), Frame::kStartsChunk};
}

void cancel(Vm& vm, Reservation reservation) {
  if (reservation.exit != 0) leave_chunk(vm, chunk_started_by(*reservation.frame));
}

void pop_frame(Vm& vm, Frame& frame) {
  if ((frame.exit & Frame::kHasObject) != 0) detach_frame_object(vm, frame);
  vm.frame = frame.caller;
  ++vm.depth_left;
  vm.stack_top = reinterpret_cast<std::byte*>(&frame);
  if ((frame.exit & Frame::kStartsChunk) != 0) leave_chunk(vm, chunk_started_by(frame));
}

void clear_dead_registers(Frame& frame) {
  const CodeImage& image = frame.image();
  uint32_t live = image.live_temporaries[frame.index_of(frame.pc)];
  size_t first = image.variables.size;
  for (size_t n = 0; n < 32 && first + n < image.register_count; ++n) {
    if ((live >> n & 1) == 0) frame[first + n] = Value();
  }
}

void mark_frames(Vm& vm, Marker& marker) {
  // The jail that paid for it may have no other use for its memory.
  if (auto* spare = vm.existing_root_state<SpareChunk>(); spare != nullptr && !vm.jails.empty())
    spare->chunk = nullptr;
  for (Frame* frame = vm.frame; frame != nullptr; frame = frame->caller) {
    clear_dead_registers(*frame);
    if ((frame->exit & Frame::kHasObject) == 0) frame->object = nullptr;
    if ((frame->exit & Frame::kConstructs) == 0) frame->instance = nullptr;
    void* start = frame;
    if ((frame->exit & Frame::kStartsChunk) != 0) start = chunk_started_by(*frame);
    marker.mark_range(start, &frame->scratch());
  }
}

}  // namespace stockade::py
