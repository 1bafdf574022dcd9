// What /proc says about a process. One that has gone reads as empty, or as zero.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/vfs/descriptor.h"

namespace stockade::sandbox {

std::string proc_path(pid_t task, std::string_view name);
// A path that leads to the very file that `file` holds.
std::string path_through(const Descriptor& file);
std::string read_proc_file(pid_t task, std::string_view name);
// The entries of a folder whose names are numbers.
std::vector<int> numbered_entries(const std::string& folder);

// The number after "\nLABEL:".
std::optional<uint64_t> labelled_number(std::string_view text, std::string_view label);

// Of all its threads, past and present, and none of its children.
std::chrono::nanoseconds cpu_of_process(pid_t process);

// Memory that no file on disk backs, in RAM or swap, with the page tables.
struct Footprint {
  uint64_t bytes = 0;
  uint64_t page_table_bytes = 0;
};
Footprint footprint_of(pid_t task);
// As footprint_of, with each shared page divided among its users. It takes time for each page.
uint64_t fair_footprint_of(pid_t task);

bool is_reading_input(pid_t task);

}  // namespace stockade::sandbox
