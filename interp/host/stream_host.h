// StreamHost: a Host for use inside the caller's own process. It gives the three standard streams,
// random bytes and sleep, and no files.
#pragma once

#include <cstdint>

#include "interp/host/host.h"

namespace stockade::py {

class StreamHost : public Host {
 public:
  // The real descriptors behind the streams. They stay the caller's to close.
  struct Streams {
    int input = 0;
    int output = 1;
    int error = 2;
  };

  StreamHost() = default;
  // An `output_limit` of 0 is no limit.
  explicit StreamHost(Streams streams, uint64_t output_limit = 0)
      : streams_(streams), output_left_(output_limit == 0 ? UINT64_MAX : output_limit) {}

  int64_t close(int fd) override;
  int64_t read(int fd, Buffer into) override;
  int64_t write(int fd, ByteView bytes) override;
  bool isatty(int fd) override;
  int64_t fstat(int fd, FileStatus& status) override;
  int64_t random(Buffer into) override;
  int64_t sleep(int64_t nanoseconds) override;

 private:
  int real_descriptor(int fd) const;
  bool wait_until_ready(int descriptor, short events) const;

  Streams streams_;
  uint64_t output_left_ = UINT64_MAX;
};

}  // namespace stockade::py
