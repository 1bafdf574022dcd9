// PooledCore: carries a jail's calls to its worker, which it treats as hostile.
#pragma once

#include "calls/jail_core.h"
#include "sandbox/controller/session.h"
#include "sandbox/pool/workers.h"
#include "sandbox/protocol/calls.h"

namespace stockade::sandbox {

class PooledCore final : public JailCore {
 public:
  PooledCore(std::shared_ptr<Workers> workers, JailSettings settings, const Margins& margins,
             const std::function<bool()>& keep_waiting);
  ~PooledCore() override { close(); }

  bool is_inherited() const override { return birthplace_.is_inherited(); }
  pid_t process_id() const { return process_id_; }
  // For whoever has the turn.
  Tree& tree() { return tree_; }
  // Null if a mount has replaced /tmp.
  FileSystem* memory_files() const { return memory_files_.get(); }

 private:
  void begin_call(const stockade::Entry& entry, std::optional<std::string_view> input,
                  uint64_t output_bytes) override;
  void enter(const stockade::Entry& entry, Turn& turn) override;
  void stop_entry() override;
  void retire() override;

  // True when the entry has returned.
  bool handle(const Message& message, Turn& turn);
  HostReply await_deferred(Duration longest);
  void reply(Operation operation, int64_t result = 0, std::string_view data = {});
  // Sends the first part. The worker asks for the rest.
  void send_record(Operation operation, std::string record);
  void send_more(Operation operation);
  void watch_caller();
  void note_death();

  const Birthplace birthplace_;
  const std::shared_ptr<Workers> workers_;
  const Duration patience_;  // for a worker that has been told to stop
  Tree tree_;
  std::shared_ptr<FileSystem> memory_files_;
  Settings settings_;
  const Job job_{.entry = Entry::kCalls};
  std::optional<Setup> setup_;  // until it has been sent
  std::unique_ptr<PooledWorker> worker_;
  pid_t process_id_ = 0;
  std::optional<Session> session_;
  std::optional<Turn> death_;
  size_t open_entries_ = 0;

  std::string outgoing_;
  size_t sent_ = 0;
  std::optional<std::chrono::steady_clock::time_point> refused_at_;
};

}  // namespace stockade::sandbox
