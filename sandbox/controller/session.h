// Session: the controller's side of the conversation with one worker.
#pragma once

#include <memory>
#include <optional>

#include "sandbox/controller/controller.h"

namespace stockade::sandbox {

class Session {
 public:
  Session(const Settings& settings, const Job& job, Tree& tree, Supervisor& supervisor,
          Channel& channel);

  // Answers requests until the worker finishes. Nothing if the supervisor stopped first.
  std::optional<Ending> serve();

  // For a pooled worker, whose caller has a loop of its own.
  void answer(const Message& message);
  // The output limit starts afresh, and so does the input if the settings have a new one.
  void begin_call(uint64_t output_bytes, bool has_new_input);

  bool has_heard() const { return has_heard_; }
  bool lost_output() const { return job_.entry != Entry::kPrompt && budget_.has_refused; }

 private:
  using Answer = Result<int64_t>;

  void copy_request(const Message& message);
  void answer_request();
  Answer consult_policy_and_act();
  Answer act();
  Answer act_on_descriptor(OpenFile& file);
  Answer act_on_path(std::string_view path);
  Answer take_sample();
  Answer read_line();
  Result<std::string> read_plain_line(std::string_view prompt, size_t longest);

  // The part of the mailbox for a reply of up to `size` bytes.
  Span<char> reply_space(int64_t size) const;
  // Each makes `bytes` the reply's data, and gives their number.
  Answer reply_with(std::string_view bytes);
  Answer reply_with(const FileStatus& status);

  const Settings& settings_;
  const Job& job_;
  Tree& tree_;
  Supervisor& supervisor_;
  Channel& channel_;
  OutputBudget budget_;
  std::shared_ptr<InputStream> input_;
  std::shared_ptr<OutputStream> output_;
  std::shared_ptr<OutputStream> error_;
  DescriptorTable descriptors_;
  Request request_;
  size_t reply_size_ = 0;
  bool has_heard_ = false;
  bool may_show_notice_ = false;
};

}  // namespace stockade::sandbox
