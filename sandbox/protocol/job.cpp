// The records of a job.
#include "sandbox/protocol/job.h"

#include <algorithm>

#include "sandbox/protocol/record.h"

namespace stockade::sandbox {
namespace {

void job_fields(auto& codec, auto& job) {
  codec(job.entry, job.program, job.arguments, job.environment, job.search_path,
        job.limits.memory_bytes, job.limits.cpu, job.limits.time, job.limits.output_bytes,
        job.profile);
}

void ending_fields(auto& codec, auto& ending, auto& has_error, auto& error) {
  codec(ending.status, ending.exit_code, ending.peak_memory_bytes, has_error, error.type,
        error.message, error.traceback, error.is_shown);
}

void sample_fields(auto& codec, auto& sample) {
  codec(sample.weight, sample.guest_frames, sample.native_frames);
}

}  // namespace

void shorten(std::string& text) {
  constexpr std::string_view kGap = "[...]";
  if (text.size() <= kLongestErrorText) return;
  text.replace(kLongestErrorText / 2, text.size() - kLongestErrorText + kGap.size(), kGap);
}

std::string encode(const Job& job) {
  RecordWriter writer;
  job_fields(writer, job);
  return std::move(writer).take();
}

std::string encode(const Ending& ending) {
  const bool has_error = ending.error.has_value();
  ErrorReport error = ending.error.value_or(ErrorReport());
  for (std::string* text : {&error.type, &error.message, &error.traceback}) shorten(*text);
  RecordWriter writer;
  ending_fields(writer, ending, has_error, error);
  return std::move(writer).take();
}

std::string encode(const Sample& sample) {
  RecordWriter writer;
  sample_fields(writer, sample);
  return std::move(writer).take();
}

std::optional<Job> decode_job(std::string_view bytes) {
  RecordReader reader(bytes);
  Job job;
  job_fields(reader, job);
  if (!reader.matched() || job.entry > Entry::kCalls) return std::nullopt;
  return job;
}

std::optional<Ending> decode_ending(std::string_view bytes) {
  RecordReader reader(bytes);
  Ending ending;
  bool has_error = false;
  ErrorReport error;
  ending_fields(reader, ending, has_error, error);
  const size_t longest =
      std::max({error.type.size(), error.message.size(), error.traceback.size()});
  if (!reader.matched() || ending.status >= Status::kCrashed || longest > kLongestErrorText) {
    return std::nullopt;
  }
  if (has_error) ending.error = std::move(error);
  return ending;
}

std::optional<Sample> decode_sample(std::string_view bytes) {
  RecordReader reader(bytes);
  Sample sample;
  sample_fields(reader, sample);
  if (!reader.matched()) return std::nullopt;
  return sample;
}

}  // namespace stockade::sandbox
