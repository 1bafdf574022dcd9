// What each operation does. Every field of a request is the worker's choice.
#include "sandbox/controller/session.h"

#include <fcntl.h>
#include <sys/random.h>

#include <algorithm>

namespace stockade::sandbox {
namespace {

constexpr size_t kLongestPrompt = 1024;

Result<int64_t> zero_if_done(Result<> result) {
  OR_RETURN(result);
  return 0;
}

}  // namespace

Session::Session(const Settings& settings, const Job& job, Tree& tree, Supervisor& supervisor,
                 Channel& channel)
    : settings_(settings),
      job_(job),
      tree_(tree),
      supervisor_(supervisor),
      channel_(channel),
      budget_(job.limits.output_bytes),
      input_(std::make_shared<InputStream>(supervisor, settings.input, settings.on_input)),
      output_(std::make_shared<OutputStream>(supervisor, settings.output, budget_)),
      error_(std::make_shared<OutputStream>(supervisor, settings.error, budget_)) {
  CHECK(descriptors_.put(STDIN_FILENO, std::make_shared<OpenFile>(input_, O_RDONLY)) &&
        descriptors_.put(STDOUT_FILENO, std::make_shared<OpenFile>(output_, O_WRONLY)) &&
        descriptors_.put(STDERR_FILENO, std::make_shared<OpenFile>(error_, O_WRONLY)));
}

std::optional<Ending> Session::serve() {
  while (const std::optional<Message> message = supervisor_.next_message()) {
    has_heard_ = true;
    copy_request(*message);
    if (request_.operation != Operation::kFinish) {
      answer_request();
    } else if (std::optional<Ending> ending = decode_ending(request_.strings[0])) {
      return ending;
    } else {
      supervisor_.stop(Status::kCrashed, "the worker sent a malformed ending");
    }
  }
  return std::nullopt;
}

void Session::copy_request(const Message& message) {
  request_.operation = message.operation;
  request_.numbers = message.numbers;
  request_.strings[0] = message.strings[0];
  request_.strings[1] = message.strings[1];
}

void Session::answer(const Message& message) {
  copy_request(message);
  answer_request();
}

void Session::begin_call(uint64_t output_bytes, bool has_new_input) {
  budget_ = OutputBudget(output_bytes);
  if (has_new_input) input_->rewind();
}

void Session::answer_request() {
  const Operation operation = request_.operation;
  reply_size_ = 0;
  const Answer answer = operation == Operation::kSample ? take_sample() : consult_policy_and_act();
  const bool is_over_budget = !answer && answer.error() == OutputStream::kOverBudget;
  const int64_t result = answer ? *answer : -(is_over_budget ? EINTR : answer.error());
  if (settings_.on_request && operation != Operation::kSample) {
    settings_.on_request(request_, result);
  }
  channel_.send({operation,
                 {result, supervisor_.take_bill().count(), is_over_budget ? kOutputSpent : 0},
                 {std::string_view(channel_.payload().data(), reply_size_)}});
}

Session::Answer Session::consult_policy_and_act() {
  if (!settings_.policy) return act();
  const std::string_view signature = info_of(request_.operation).signature;
  for (size_t i = 0; i < std::min(signature.size(), request_.strings.size()); ++i) {
    if (signature[i] != 'p' && signature[i] != 'l') continue;
    // An open that does not follow its last link must not be shown, or given, the link's target.
    const bool opens_link = request_.operation == Operation::kOpen &&
                            ((request_.numbers[0] & O_NOFOLLOW) != 0 ||
                             (request_.numbers[0] & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL));
    std::string& path = request_.strings[i];
    const bool follows = (signature[i] == 'p' && !opens_link) || path.ends_with('/');
    path = OR_RETURN(
        tree_.canonical(path, follows ? Tree::Follow::kAllLinks : Tree::Follow::kAllButLast));
  }
  const std::optional<Reply> reply = settings_.policy(request_);
  if (!reply) return act();
  OR_RETURN(reply_with(reply->data));
  return reply->result;
}

Session::Answer Session::act() {
  const int64_t first = request_.numbers[0];
  switch (request_.operation < Operation::kReady ? request_.operation : Operation::kStart) {
    case Operation::kStart:
    case Operation::kFinish:
    case Operation::kSample:
      supervisor_.stop(Status::kCrashed, "the worker sent a message out of place");
      return fail(EPROTO);
    case Operation::kClose:
      return zero_if_done(descriptors_.close(first));
    case Operation::kDup: {
      std::shared_ptr<OpenFile> file = OR_RETURN(descriptors_.find(first));
      int64_t target = request_.numbers[1];
      if (target < 0) target = OR_RETURN(descriptors_.lowest_free());
      return descriptors_.put(target, std::move(file));
    }
    case Operation::kRead:
    case Operation::kWrite:
    case Operation::kSeek:
    case Operation::kTruncate:
    case Operation::kIsTerminal:
    case Operation::kFileStat:
    case Operation::kReadDirectory: {
      const std::shared_ptr<OpenFile> file = OR_RETURN(descriptors_.find(first));
      return act_on_descriptor(*file);
    }
    case Operation::kWorkingDirectory:
      return reply_with(tree_.working_directory());
    case Operation::kRandom: {
      const Span<char> space = reply_space(first);
      reply_size_ = OR_RETURN(checked(getrandom(space.data(), space.size(), 0)));
      return reply_size_;
    }
    case Operation::kReadLine:
      return read_line();
    default:
      return act_on_path(request_.strings[0]);
  }
}

Session::Answer Session::act_on_descriptor(OpenFile& file) {
  const auto& [descriptor, first, second] = request_.numbers;
  switch (request_.operation) {
    case Operation::kRead:
      reply_size_ = OR_RETURN(file.read(reply_space(first)));
      return reply_size_;
    case Operation::kWrite:
      return file.write(std::string_view(request_.strings[0]).substr(0, kLargestTransfer));
    case Operation::kSeek:
      return file.seek(first, second);
    case Operation::kTruncate:
      return zero_if_done(file.truncate(first));
    case Operation::kIsTerminal:
      return file.file().is_terminal() ? 1 : 0;
    case Operation::kFileStat:
      return reply_with(OR_RETURN(file.file().stat()));
    case Operation::kReadDirectory: {
      const Tree::Entry entry = OR_RETURN(tree_.read_directory(file));
      if (entry.name.empty()) return 0;
      const auto* status = reinterpret_cast<const char*>(&entry.status);
      return reply_with(std::string(status, sizeof entry.status) + entry.name);
    }
    default:
      UNREACHABLE();
  }
}

Session::Answer Session::act_on_path(std::string_view path) {
  const auto& [first, second, third] = request_.numbers;
  switch (request_.operation) {
    case Operation::kOpen: {
      const int64_t number = OR_RETURN(descriptors_.lowest_free());
      auto file = OR_RETURN(tree_.open(path, static_cast<int>(first), second));
      return descriptors_.put(number, std::move(file));
    }
    case Operation::kStat:
      return reply_with(OR_RETURN(tree_.stat(path)));
    case Operation::kLinkStat:
      return reply_with(OR_RETURN(tree_.stat(path, Tree::Follow::kAllButLast)));
    case Operation::kAccess:
      return zero_if_done(tree_.access(path, static_cast<int>(first)));
    case Operation::kMakeDirectory:
      return zero_if_done(tree_.make_directory(path, first));
    case Operation::kRemoveDirectory:
      return zero_if_done(tree_.remove_directory(path));
    case Operation::kUnlink:
      return zero_if_done(tree_.unlink(path));
    case Operation::kRename:
      return zero_if_done(tree_.rename(path, request_.strings[1]));
    case Operation::kChangeMode:
      return zero_if_done(tree_.change_mode(path, first));
    case Operation::kChangeTimes:
      return zero_if_done(tree_.change_times(path, first, second));
    case Operation::kSymlink:
      return zero_if_done(tree_.make_link(path, request_.strings[1]));
    case Operation::kReadLink:
      return reply_with(OR_RETURN(tree_.read_link(path)));
    case Operation::kChangeDirectory:
      return zero_if_done(tree_.change_directory(path));
    default:
      UNREACHABLE();
  }
}

Session::Answer Session::take_sample() {
  const std::optional<Sample> sample = decode_sample(request_.strings[0]);
  if (!sample) return fail(EINVAL);
  if (job_.profile && settings_.on_sample) settings_.on_sample(*sample);
  return 0;
}

// Only a line that has really been read renews the limits, and buys a notice outside them.
Session::Answer Session::read_line() {
  if (job_.entry != Entry::kPrompt) return fail(ENOSYS);
  const std::string_view notice =
      std::string_view(request_.strings[1]).substr(0, kLongestErrorText);
  if (std::exchange(may_show_notice_, false)) {
    budget_ = OutputBudget(job_.limits.output_bytes);  // so that the prompt itself can still speak
    OR_RETURN(error_->deliver(notice));
  }

  const std::string_view prompt = std::string_view(request_.strings[0]).substr(0, kLongestPrompt);
  const size_t longest = reply_space(request_.numbers[0]).size();
  std::string line;
  if (settings_.line_editor && input_->is_terminal()) {
    const KeyReader read = [this](Span<char> into) { return input_->read_uncopied(into); };
    line = OR_RETURN(settings_.line_editor(safe_text(prompt), read));
    if (settings_.on_input) settings_.on_input(line);
  } else {
    line = OR_RETURN(read_plain_line(prompt, longest));
  }
  if (line.size() > longest) return fail(EMSGSIZE);
  if (!line.empty()) {
    supervisor_.restart_limits();
    budget_ = OutputBudget(job_.limits.output_bytes);
    may_show_notice_ = true;
  }
  return reply_with(line);
}

// A byte at a time, so that what follows the line is left for the program's own reads.
Result<std::string> Session::read_plain_line(std::string_view prompt, size_t longest) {
  if (!prompt.empty()) OR_RETURN(output_->deliver(prompt));
  std::string line;
  while (line.size() < longest && !line.ends_with('\n')) {
    char byte = 0;
    if (OR_RETURN(input_->read(0, {&byte, 1})) == 0) break;
    line += byte;
  }
  return line;
}

Span<char> Session::reply_space(int64_t size) const {
  return channel_.payload().first(std::clamp<int64_t>(size, 0, kLargestTransfer));
}

Session::Answer Session::reply_with(std::string_view bytes) {
  if (bytes.size() > kPayloadCapacity) return fail(EOVERFLOW);
  reply_size_ = bytes.copy(channel_.payload().data(), bytes.size());
  return reply_size_;
}

Session::Answer Session::reply_with(const FileStatus& status) {
  return reply_with(std::string_view(reinterpret_cast<const char*>(&status), sizeof status));
}

}  // namespace stockade::sandbox
