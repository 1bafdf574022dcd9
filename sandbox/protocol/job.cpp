// The encoding of records: a number is 8 bytes, a text is its length and its bytes, and a list is
// its length and its items. Each record lists its fields once, for writing and for reading.
#include "sandbox/protocol/job.h"

#include <algorithm>
#include <cstring>

namespace stockade::sandbox {
namespace {

class Writer {
 public:
  template <class... Fields>
  void operator()(const Fields&... fields) {
    (put(fields), ...);
  }
  std::string take() && { return std::move(bytes_); }

 private:
  template <class T>
    requires std::is_scalar_v<T>
  void put(T value) {
    const auto word = static_cast<uint64_t>(value);
    bytes_.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  void put(std::chrono::nanoseconds duration) { put(duration.count()); }
  void put(std::string_view text) {
    put(text.size());
    bytes_ += text;
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }

  std::string bytes_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class... Fields>
  void operator()(Fields&... fields) {
    (get(fields), ...);
  }
  bool matched() const { return ok_ && rest_.empty(); }

 private:
  std::string_view take(uint64_t size) {
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return {};
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  uint64_t word() {
    uint64_t value = 0;
    const std::string_view bytes = take(sizeof value);
    if (ok_) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  template <class T>
    requires std::is_scalar_v<T>
  void get(T& value) {
    const uint64_t wide = word();
    value = static_cast<T>(wide);
    ok_ = ok_ && static_cast<uint64_t>(value) == wide;
  }
  void get(std::chrono::nanoseconds& duration) { duration = std::chrono::nanoseconds(word()); }
  void get(std::string& text) { text = take(word()); }
  // Each item takes at least one word, so a false count soon runs out of bytes.
  template <class T>
  void get(std::vector<T>& items) {
    for (uint64_t left = word(); left > 0 && ok_; --left) get(items.emplace_back());
  }

  std::string_view rest_;
  bool ok_ = true;
};

void job_fields(auto& codec, auto& job) {
  codec(job.entry, job.program, job.arguments, job.environment, job.search_path,
        job.limits.memory_bytes, job.limits.cpu, job.limits.time, job.limits.output_bytes,
        job.profile);
}

void ending_fields(auto& codec, auto& ending, auto& has_error, auto& error) {
  codec(ending.status, ending.exit_code, ending.peak_memory_bytes, has_error, error.type,
        error.message, error.traceback, error.is_shown);
}

// The end of a traceback matters as much as its start.
void shorten(std::string& text) {
  constexpr std::string_view kGap = "[...]";
  if (text.size() <= kLongestErrorText) return;
  text.replace(kLongestErrorText / 2, text.size() - kLongestErrorText + kGap.size(), kGap);
}

void sample_fields(auto& codec, auto& sample) {
  codec(sample.weight, sample.guest_frames, sample.native_frames);
}

}  // namespace

std::string encode(const Job& job) {
  Writer writer;
  job_fields(writer, job);
  return std::move(writer).take();
}

std::string encode(const Ending& ending) {
  const bool has_error = ending.error.has_value();
  ErrorReport error = ending.error.value_or(ErrorReport());
  for (std::string* text : {&error.type, &error.message, &error.traceback}) shorten(*text);
  Writer writer;
  ending_fields(writer, ending, has_error, error);
  return std::move(writer).take();
}

std::string encode(const Sample& sample) {
  Writer writer;
  sample_fields(writer, sample);
  return std::move(writer).take();
}

std::optional<Job> decode_job(std::string_view bytes) {
  Reader reader(bytes);
  Job job;
  job_fields(reader, job);
  if (!reader.matched() || job.entry > Entry::kPrompt) return std::nullopt;
  return job;
}

std::optional<Ending> decode_ending(std::string_view bytes) {
  Reader reader(bytes);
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
  Reader reader(bytes);
  Sample sample;
  sample_fields(reader, sample);
  if (!reader.matched()) return std::nullopt;
  return sample;
}

}  // namespace stockade::sandbox
