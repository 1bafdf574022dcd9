// Each record lists its fields once, for writing and for reading.
#include "sandbox/protocol/calls.h"

#include <algorithm>

#include "base/check.h"
#include "sandbox/protocol/job.h"
#include "sandbox/protocol/record.h"

namespace stockade::sandbox {
namespace {

void entry_fields(auto& codec, auto& entry, auto& has_setup) {
  codec(entry.kind, entry.action, entry.wants_value, entry.wants_text, entry.id, entry.cpu,
        entry.time, entry.code, entry.data, entry.released, has_setup);
}

void setup_fields(auto& codec, auto& setup) {
  codec(setup.memory_bytes, setup.environment, setup.search_path);
}

void reply_fields(auto& codec, auto& reply) {
  codec(reply.ticket, reply.answer.kind, reply.answer.encoded, reply.released);
}

void turn_fields(auto& codec, auto& turn, auto& status) {
  codec(status, turn.usage.cpu, turn.usage.time, turn.usage.peak_memory_bytes, turn.text);
}

void error_fields(auto& codec, auto& error) {
  codec(error.type, error.base, error.message, error.traceback);
}

}  // namespace

std::string encode(const stockade::Entry& entry, const Setup* setup) {
  RecordWriter writer;
  const bool has_setup = setup != nullptr;
  entry_fields(writer, entry, has_setup);
  if (has_setup) setup_fields(writer, *setup);
  return std::move(writer).take();
}

stockade::Entry decode_entry(std::string_view bytes, std::optional<Setup>& setup) {
  RecordReader reader(bytes);
  stockade::Entry entry;
  bool has_setup = false;
  entry_fields(reader, entry, has_setup);
  if (has_setup) setup_fields(reader, setup.emplace());
  CHECK(reader.matched());
  return entry;
}

std::string encode(const HostReply& reply) {
  RecordWriter writer;
  reply_fields(writer, reply);
  return std::move(writer).take();
}

HostReply decode_host_reply(std::string_view bytes) {
  RecordReader reader(bytes);
  HostReply reply;
  reply_fields(reader, reply);
  CHECK(reader.matched());
  return reply;
}

std::string encode(Turn turn) {
  RecordWriter writer;
  const CallStatus status = turn.status();
  shorten(turn.text);
  turn_fields(writer, turn, status);
  if (turn.error) {
    CallError& error = *turn.error;
    for (std::string* text : {&error.type, &error.message, &error.traceback}) shorten(*text);
    error_fields(writer, error);
  }
  return std::move(writer).take();
}

bool decode_turn(std::string_view bytes, Turn& turn) {
  constexpr Duration kLongestCall = std::chrono::years(1);  // so that sums cannot overflow
  RecordReader reader(bytes);
  CallStatus status{};
  turn_fields(reader, turn, status);
  if (status != CallStatus::kOk) error_fields(reader, turn.error.emplace(CallError{status}));
  const auto [least, most] = std::minmax(turn.usage.cpu, turn.usage.time);
  return reader.matched() && status <= CallStatus::kOutput && least >= Duration() &&
         most < kLongestCall;
}

}  // namespace stockade::sandbox
