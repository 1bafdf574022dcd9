// The formats are those of proc(5).
#include "sandbox/native/keeper/proc_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>

#include "limits/clock.h"

namespace stockade::sandbox {
namespace {

uint64_t labelled_bytes(std::string_view text, std::string_view label) {
  return labelled_number(text, label).value_or(0) << 10;
}

}  // namespace

std::string proc_path(pid_t task, std::string_view name) {
  return fmt::format("/proc/{}/{}", task, name);
}

std::string path_through(const Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.get());
}

std::string read_proc_file(pid_t task, std::string_view name) {
  const Descriptor file(open(proc_path(task, name).c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  char piece[4096];
  for (ssize_t count = 0; (count = read(file.get(), piece, sizeof piece)) > 0;) {
    text.append(piece, count);
  }
  return text;
}

std::vector<int> numbered_entries(const std::string& folder) {
  std::vector<int> numbers;
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return numbers;
  while (const dirent* entry = readdir(listing)) {
    char* end = nullptr;
    const long number = std::strtol(entry->d_name, &end, 10);
    if (*end == '\0') numbers.push_back(static_cast<int>(number));
  }
  closedir(listing);
  return numbers;
}

std::optional<uint64_t> labelled_number(std::string_view text, std::string_view label) {
  // The kernel escapes a newline in a process's name, so a name cannot pass for a label.
  const std::string start = fmt::format("\n{}:", label);
  const size_t place = text.find(start);
  if (place == std::string_view::npos) return std::nullopt;
  return std::strtoull(std::string(text.substr(place + start.size(), 32)).c_str(), nullptr, 10);
}

std::chrono::nanoseconds cpu_of_process(pid_t process) {
  clockid_t clock = 0;
  if (clock_getcpuclockid(process, &clock) != 0) return {};
  return std::chrono::nanoseconds(read_clock(clock));
}

Footprint footprint_of(pid_t task) {
  const std::string status = read_proc_file(task, "status");
  const uint64_t tables = labelled_bytes(status, "VmPTE");
  return {.bytes = labelled_bytes(status, "RssAnon") + labelled_bytes(status, "RssShmem") +
                   labelled_bytes(status, "VmSwap") + tables,
          .page_table_bytes = tables};
}

uint64_t fair_footprint_of(pid_t task) {
  const Footprint whole = footprint_of(task);
  const std::string shares = read_proc_file(task, "smaps_rollup");
  if (!labelled_number(shares, "Pss_Anon")) return footprint_of(task).bytes;  // hidden, or gone
  return labelled_bytes(shares, "Pss_Anon") + labelled_bytes(shares, "Pss_Shmem") +
         labelled_bytes(shares, "SwapPss") + whole.page_table_bytes;
}

bool is_reading_input(pid_t task) {
  return read_proc_file(task, "syscall").starts_with(fmt::format("{} 0x0 ", SYS_read));
}

}  // namespace stockade::sandbox
